from simdm.files import write_atomically


def test_a_rewritten_file_stays_private_and_a_link_stays_a_link(tmp_path):
    file, link = tmp_path / "state.json", tmp_path / "link.json"
    file.touch(mode=0o600)
    link.symlink_to(file)

    write_atomically(link, b"new")

    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (b"new", 0o600)
    assert link.is_symlink()
