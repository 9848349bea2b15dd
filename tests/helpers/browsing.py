"""A device in a real browser, used as people use one."""

import json
from pathlib import Path

from playwright.sync_api import expect

from tabling import PATIENCE

TV, PHONE = {"width": 1280, "height": 720}, {"width": 360, "height": 640}
SIDEWAYS = [{"width": 640, "height": 360}, {"width": 915, "height": 412}]
TURN = ".mine[data-turn]"
MOVES = f"{TURN} :is(.bids, .cards) button:enabled"

_AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
_LOG_FRAMES = """
window.WebSocket = class extends WebSocket {
  constructor(url) {
    super(url);
    this.addEventListener("message", (event) => console.debug(event.data));
  }
};
"""
LAYOUT_FAULTS = """(selector) => {
  const faults = [], page = document.documentElement;
  if (page.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  for (const node of document.querySelectorAll(selector)) {
    const box = node.getBoundingClientRect(), x = box.left + box.width / 2;
    const seen = [box.top + 2, box.bottom - 2].map((y) => document.elementFromPoint(x, y));
    if (!seen.every((each) => node.contains(each))) faults.push(`hidden: ${node.outerHTML}`);
  }
  for (const node of document.querySelectorAll("main *, dialog *")) {
    const text = [...node.childNodes].some((child) => child.data?.trim());
    if (!text || node.closest(".unseen, .badge, .fan")) continue;
    if (parseFloat(getComputedStyle(node).fontSize) < 11) faults.push(`small: ${node.outerHTML}`);
    const boxed = node.matches(".name") && node.clientWidth > 0;
    const cut = boxed && node.scrollWidth > node.clientWidth + 1;
    const outside = node.getBoundingClientRect().right > innerWidth;
    if (cut || outside) faults.push(`cut: ${node.outerHTML}`);
  }
  return document.querySelector(selector) ? faults : [`nothing is ${selector}`];
}"""


class Screen:
    """A device of its own, with all that its socket has been sent."""

    def __init__(self, browser, url, size):
        self.page = browser.new_page(viewport=size, reduced_motion="reduce")
        self.messages, self.errors, self.requests = [], [], []
        self.page.set_default_timeout(PATIENCE * 1000)
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("console", self._receive)
        self.page.add_init_script(_LOG_FRAMES)
        self.page.goto(url)

    def _receive(self, line):
        if line.type == "debug" and (message := json.loads(line.text))["type"] != "heartbeat":
            self.messages.append(message)

    def __call__(self, selector):
        return self.page.locator(selector)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def option(self, group):
        return self.page.get_by_role("group", name=group, exact=True)

    def tap(self, target):
        """Tap a locator, or the button of this name. A key between two taps keeps them apart."""
        self.page.keyboard.press("Shift")
        (self.button(target) if isinstance(target, str) else target).click()

    def double_tap(self, target, drawn):
        """Tap one spot twice: the second time in the instant that `drawn` appears."""
        self.page.keyboard.press("Shift")
        target.scroll_into_view_if_needed()
        box = target.bounding_box()
        spot = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        # However slow the machine, no time passes for the page.
        self.page.evaluate("() => { const now = performance.now(); performance.now = () => now; }")
        self.page.mouse.click(*spot)
        expect(drawn).to_be_visible()
        self.page.mouse.click(*spot)
        self.page.evaluate("() => { delete performance.now; }")

    def pick(self, group, name):
        """Press a button in the lobby, and wait for the server to take it."""
        before = self(".settings").inner_html()
        self.tap(self.option(group).get_by_role("button", name=name))
        expect(self(".settings")).not_to_have_js_property("innerHTML", before)

    def type_in(self, label, text):
        self.page.get_by_label(label).fill(text)
        self.page.keyboard.press("Enter")

    def list_hands(self, sizes):
        self.pick("Hand sizes", "My own")
        self.type_in("In order", sizes)
        expect(self.option("Hand sizes")).to_contain_text(f": {sizes}.")

    def join(self, name, code=None):
        if code:
            self.page.get_by_label("Room code").fill(code)
        self.page.get_by_label("Your name").fill(name)
        self.page.keyboard.press("Shift")  # or this might count as the last join's second tap
        self.button("Join").dblclick()
        expect(self(".lobby")).to_be_visible()

    def hold(self, code, token, name=None, playing=False):
        """Keep a ticket, as if this browser had been in the room."""
        keep = "async (ticket) => (await import('./static/connection.js')).keep(ticket)"
        self.page.evaluate(keep, {"code": code, "token": token, "name": name, "playing": playing})

    def go(self, search):
        """Follow an address without loading the page again."""
        follow = "(to) => { history.pushState(null, '', to); dispatchEvent(new Event('popstate')) }"
        self.page.evaluate(follow, search or "./")

    def enter(self, code, token="host"):
        """Come back to a `stored_room`, where a player's token is their name."""
        self.hold(code, token, None if token == "host" else token)
        self.go(f"?{'host' if token == 'host' else 'room'}={code}")
        expect(self("main:not(.home)")).to_have_attribute("data-room", code)

    def move(self):
        """Click the first bid or card that is offered, twice before the server can answer."""
        step = self(TURN).get_attribute("data-step")
        self(MOVES).first.evaluate("button => { button.click(); button.click(); }")
        expect(self(f'.mine[data-step="{step}"]')).to_have_count(0)

    def cards(self):
        expect(self(".cards .card").first).to_be_visible()
        return self(".cards .card").evaluate_all("cards => cards.map(card => card.dataset.card)")

    def resize(self, size):
        self.page.set_viewport_size(size)
        self.page.evaluate("() => { dispatchEvent(new Event('resize')); }")

    def overflow(self):
        """By how many pixels the page is wider and taller than the screen."""
        return self("html").evaluate(
            "page => [page.scrollWidth - innerWidth, page.scrollHeight - innerHeight]"
        )

    def layout_faults(self, in_sight):
        """Any text that is cut or under 11 px, and whatever matches `in_sight` but isn't."""
        return self.page.evaluate(LAYOUT_FAULTS, in_sight)

    def accessibility_faults(self):
        if self.page.evaluate("() => !window.axe"):
            self.page.evaluate(f"() => {{ {_AXE.read_text(encoding='utf-8')} }}")
        run = "async () => (await axe.run({ resultTypes: ['violations'] })).violations"
        found = self.page.evaluate(run)
        return [(each["id"], node["html"]) for each in found for node in each["nodes"]]
