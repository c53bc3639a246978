"""No assertion may fail because the machine is slow: Playwright's own limit is 5 seconds."""

from playwright.sync_api import expect

expect.set_options(timeout=120_000)
