"""Drive a page from disk in Chromium, Firefox and WebKit.

The tests use Chromium. To choose others, name them:

    FORWARDPROP_BROWSERS="firefox webkit" pytest -m browsers

Playwright drives the Chromium that is installed. It cannot drive an ordinary
Firefox or WebKit, so Selenium does, behind the same methods: see `Page`.
Firefox needs geckodriver, and WebKit needs WebKitWebDriver and Xvfb.
"""

import os
import shutil
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

ASKED_FOR = os.environ.get("FORWARDPROP_BROWSERS", "").replace(",", " ").split()
NAMES = ASKED_FOR or ["chromium"]
QUIET_CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
]
QUIET_FIREFOX = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "media.gmp-manager.updateEnabled": False,
}


def program(*names):
    """A browser that was asked for must be there. Otherwise the test skips."""
    found = next(filter(None, map(shutil.which, names)), None)
    if not found:
        (pytest.fail if ASKED_FOR else pytest.skip)(f"install {names[0]}")
    return found


@contextmanager
def chromium():
    """Playwright's own browser object. Only one can be open at a time."""
    first = os.environ.get("CHROMIUM", "chromium")
    path = program(first, "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=QUIET_CHROMIUM
        )


def firefox(dark):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.add_argument("-headless")
    colours = {"layout.css.prefers-color-scheme.content-override": 1 - dark}
    for name, value in (QUIET_FIREFOX | colours).items():
        options.set_preference(name, value)
    service = webdriver.FirefoxService(program("geckodriver"))
    return webdriver.Firefox(options, service)


@contextmanager
def webkit(dark):
    """WebKit has no headless mode, so it gets a screen of its own."""
    command = [program("Xvfb"), "-displayfd", "1", "-screen", "0"]
    command += ["1600x1600x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        try:
            settings = {
                "DISPLAY": ":" + screen.stdout.readline().strip(),
                "GTK_THEME": "Adwaita:dark" if dark else "Adwaita",
            }
            service = webdriver.WebKitGTKService(
                program("WebKitWebDriver"), env=os.environ | settings
            )
            with webdriver.WebKitGTK(service=service) as driver:
                yield driver
        finally:
            screen.terminate()


@contextmanager
def page_in(name, dark=False):
    """An empty page. Use only the methods of `Page`, and it works in all."""
    with ExitStack() as stack:
        if name == "chromium":
            browser = stack.enter_context(chromium())
            page = browser.new_page(color_scheme="dark" if dark else "light")
        else:
            start = {"firefox": firefox, "webkit": webkit}[name]
            page = Page(stack.enter_context(start(dark)))
        page.set_viewport_size({"width": 1280, "height": 720})
        yield page


class Page:
    """Some methods of Playwright's page. A selector is CSS, and the first
    element that it finds is used."""

    def __init__(self, driver):
        self.driver = driver
        self.keyboard, self.mouse = Keyboard(driver), Mouse(driver)

    def goto(self, address):
        self.driver.get(address)

    def reload(self):
        self.driver.refresh()

    def evaluate(self, script, arg=None):
        """An expression, or a function of `arg`. A promise is waited for."""
        return self.driver.execute_script(
            f"const found = ({script});"
            "return typeof found == 'function' ? found(arguments[0]) : found;",
            arg,
        )

    def wait_for_function(self, script, *, arg=None, timeout=30_000):
        wait = WebDriverWait(self.driver, timeout / 1000, poll_frequency=0.05)
        wait.until(lambda _: self.evaluate(script, arg), script)

    def element(self, selector):
        found = self.driver.find_element("css selector", selector)
        self.evaluate("e => e.scrollIntoView({block: 'center'})", found)
        return found

    def click(self, selector):
        self.element(selector).click()

    def focus(self, selector):
        self.evaluate("e => e.focus()", self.element(selector))

    def press(self, selector, keys):
        self.focus(selector)
        self.keyboard.press(keys)

    def inner_text(self, selector):
        return self.evaluate("e => e.innerText", self.element(selector))

    def input_value(self, selector):
        return self.element(selector).get_property("value")

    def set_input_files(self, selector, files):
        paths = files if isinstance(files, list) else [files]
        self.element(selector).send_keys("\n".join(map(str, paths)))

    def set_viewport_size(self, size):
        """A window cannot be narrower than about 500 pixels."""
        for _ in range(5):  # a window takes a moment to change
            outer = self.driver.get_window_size()
            width, height = self.evaluate("[innerWidth, innerHeight]")
            if (width, height) != (size["width"], size["height"]):
                self.driver.set_window_size(
                    outer["width"] + size["width"] - width,
                    outer["height"] + size["height"] - height,
                )
                self.evaluate("new Promise(done => setTimeout(done, 100))")

    def screenshot(self, *, path):
        Path(path).write_bytes(self.driver.get_screenshot_as_png())


class Keyboard:
    def __init__(self, driver):
        self.driver = driver

    def type(self, text):
        ActionChains(self.driver).send_keys(text).perform()

    def press(self, keys):
        """A key as Playwright names it, such as ArrowUp or Control+a."""
        *held, last = [
            getattr(Keys, name.replace("Arrow", "").upper(), name)
            for name in keys.split("+")
        ]
        actions = ActionChains(self.driver)
        for key in held:
            actions.key_down(key)
        actions.send_keys(last)
        for key in held:
            actions.key_up(key)
        actions.perform()


class Mouse:
    """The moves are sent together, when the button goes up."""

    def __init__(self, driver):
        self.actions = ActionChains(driver, duration=0).w3c_actions

    def move(self, x, y):
        self.actions.pointer_action.move_to_location(round(x), round(y))

    def down(self):
        self.actions.pointer_action.pointer_down()

    def up(self):
        self.actions.pointer_action.pointer_up()
        self.actions.perform()
