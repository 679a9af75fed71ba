import os
import shutil
import tempfile
from urllib.parse import urlsplit

import pytest
from hypothesis import settings

# Tests and the programs that they start share a cache of their own, and leave the user's alone.
_cache = tempfile.TemporaryDirectory()
os.environ["SIMDM_CACHE"] = _cache.name

settings.register_profile("quick", max_examples=30, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def page(browser):
    """A tab. An error in the console, or a request to another host, fails the test."""
    faults = []

    def check_host(request):
        if urlsplit(request.url).hostname not in (None, "127.0.0.1"):
            faults.append(f"request to {request.url}")

    with browser.new_context() as context:
        context.set_default_timeout(60_000)
        context.on("request", check_host)
        context.on("weberror", lambda fault: faults.append(fault.error.message))
        context.on("console", lambda line: line.type == "error" and faults.append(line.text))
        yield context.new_page()
    assert not faults
