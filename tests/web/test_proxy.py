"""A session behind nginx, with HTTPS and a path prefix, as docs/live-sessions.md sets it up."""

import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest

import simdm

CONFIG = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{}}
http {{
    access_log off;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    server {{
        listen 127.0.0.1:{public} ssl;
        ssl_certificate both.pem;
        ssl_certificate_key both.pem;
        location /study/ {{ proxy_pass http://127.0.0.1:{private}/; }}
    }}
}}
"""
CERTIFICATE = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout - -out -"


def free_ports():
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        return a.getsockname()[1], b.getsockname()[1]


@contextmanager
def nginx(folder, public, private):
    made = subprocess.run(CERTIFICATE.split(), capture_output=True, check=True)
    (folder / "both.pem").write_bytes(made.stdout)
    (folder / "nginx.conf").write_text(CONFIG.format(public=public, private=private))
    with subprocess.Popen(["nginx", "-p", str(folder), "-c", "nginx.conf"]) as proxy:
        try:
            while not (folder / "nginx.pid").exists():
                assert proxy.poll() is None
                time.sleep(0.02)
            yield
        finally:
            proxy.kill()


@pytest.mark.skipif(not shutil.which("nginx"), reason="nginx is not on PATH")
def test_a_session_behind_an_https_proxy_outlasts_a_restart(browser, serve, flats, tmp_path):
    public, private = free_ports()
    options = [flats, "--url", f"https://LocalHost:{public}/study/", "--set=interactions.count=1"]
    server, link = serve(*options, port=private)
    with nginx(tmp_path, public, private), browser.new_context(ignore_https_errors=True) as context:
        context.set_default_timeout(90_000)
        page = context.new_page()
        page.goto(link.rstrip("/"))
        assert page.url == link
        page.locator("#options input").nth(1).check()
        server.kill()
        server.wait()
        page.click("#send")
        page.wait_for_selector("#offline")
        serve(*options, port=private)
        page.click("#finish")
        page.click("text=Open the report")
        page.click("text=Back to the session")
        page.wait_for_selector("body[data-status=finished]")

    assert [answer["choice"] for answer in simdm.load(tmp_path / "run").events.named("answer")] == [
        1
    ]
