// The pages work without this. It adds the keys, filters that apply as you type, and live progress.
"use strict";

const POLL_MS = 2000;
const TYPING_MS = 200;
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const isField = (element) => element.matches("input, textarea, select");

document.documentElement.classList.add("scripted");

function say(problem) {
  const line = document.getElementById("gone");
  line.textContent = problem;
  line.hidden = !problem;
}

// Fetch a page, and take from it the parts that are marked as live.
let latest = 0;
const served = new Map(all("[data-live]").map((part) => [part.id, part.innerHTML]));
async function refresh(address) {
  const request = ++latest;
  let response, text;
  try {
    response = await fetch(address);
    text = await response.text();
  } catch {
    return say("The viewer has stopped. Run its command again, and open the new address.");
  }
  if (request !== latest) return;
  const page = new DOMParser().parseFromString(text, "text/html");
  if (!response.ok) return say((page.querySelector("main .warning") ?? page.body).textContent);
  say("");
  document.title = page.title;
  for (const part of all("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (fresh && fresh.innerHTML !== served.get(part.id)) replace(part, fresh);
  }
}

// What the reader has opened, focused or scrolled stays so.
function replace(part, fresh) {
  served.set(part.id, fresh.innerHTML);
  const focused = document.activeElement;
  const alike = () => all(focused.tagName, part).filter((other) => other.href === focused.href);
  const place = alike().indexOf(focused);
  const scrolled = all(".scroll", part).map((box) => box.scrollLeft);
  for (const fold of all("details[id]", fresh)) fold.open = document.getElementById(fold.id)?.open ?? fold.open;
  part.replaceChildren(...fresh.childNodes);
  all(".scroll", part).forEach((box, n) => (box.scrollLeft = scrolled[n] ?? 0));
  alike()[place]?.focus({ preventScroll: true });
}

async function poll() {
  if (!document.hidden && getSelection().isCollapsed) await refresh(location.href);
  setTimeout(poll, POLL_MS);
}
if (document.body.classList.contains("polled")) setTimeout(poll, POLL_MS);

for (const form of all("form[data-filter]")) {
  let timer;
  const apply = () => {
    const given = [...new FormData(form)].filter(([, value]) => value);
    const address = `${form.getAttribute("action")}?${new URLSearchParams(given)}`;
    history.replaceState(null, "", address);
    refresh(address);
  };
  form.addEventListener("input", (event) => {
    clearTimeout(timer);
    timer = setTimeout(apply, event.target.matches("select") ? 0 : TYPING_MS);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    clearTimeout(timer);
    document.activeElement.blur();
    apply();
  });
}

// A second key, pressed before the next answer has appeared, must not replace the first verdict.
let sent = false;
addEventListener("pageshow", () => (sent = false));
for (const form of all("form[method=post]")) {
  form.addEventListener("submit", (event) => {
    if (sent) event.preventDefault();
    sent = true;
  });
}

function moveAmongRows(step) {
  const rows = all("[data-row]");
  const now = rows.indexOf(document.activeElement.closest("[data-row]"));
  rows[Math.max(now + step, 0)]?.querySelector("a").focus();
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (isField(event.target)) {
    if (event.key === "Escape") {
      event.preventDefault();
      event.target.blur();
    }
    return;
  }
  const key = event.key.toLowerCase();
  const target = all("[data-key]").find((element) => element.dataset.key === key);
  if (target) {
    event.preventDefault();
    if (isField(target)) target.focus();
    else if (!event.repeat && !sent) target.click(); // A key that is held down labels one answer.
  } else if (key === "j" || key === "k") {
    moveAmongRows(key === "j" ? 1 : -1);
  } else if (/^[-.\d]$/.test(key)) {
    document.querySelector("[data-typed]")?.focus();
  }
});

addEventListener("click", (event) => {
  const row = event.target.closest("[data-row], [data-pick]");
  if (row && !event.target.closest("a") && getSelection().isCollapsed) row.querySelector("a").click();
});

const gap = document.querySelector(".gaps [aria-current]");
if (gap) gap.parentElement.scrollTop = gap.offsetTop - gap.parentElement.clientHeight / 2;
