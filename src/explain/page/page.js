// Shows one step at a time, and saves its picture. Without this script the steps stand one below the other.

const steps = [...document.querySelectorAll("section")];
const contents = /** @type {HTMLSelectElement} */ (document.querySelector("#contents"));
const progress = /** @type {HTMLProgressElement} */ (document.querySelector("#progress"));
const theme = document.documentElement.classList;
let current = 0;

/** @param {string} id */
function button(id) {
  return /** @type {HTMLButtonElement} */ (document.getElementById(id));
}

/** @param {number} wanted */
function show(wanted) {
  current = Math.max(0, Math.min(steps.length - 1, wanted));
  steps.forEach((step, index) => step.toggleAttribute("hidden", index !== current));
  contents.selectedIndex = current;
  progress.value = (current + 1) / (steps.length || 1);
  button("back").disabled = current === 0;
  button("next").disabled = current >= steps.length - 1;
  button("svg").disabled = button("tikz").disabled = !steps[current]?.querySelector("figure");
  history.replaceState(null, "", `#${current + 1}`);
}

function showAddressed() {
  show((Number.parseInt(location.hash.slice(1), 10) || 1) - 1);
}

/**
 * @param {string} selector
 * @param {string} extension
 * @param {(source: Element) => string} text
 */
function save(selector, extension, text) {
  const source = steps[current]?.querySelector(selector);
  if (source) {
    const link = document.createElement("a");
    link.href = `data:application/octet-stream,${encodeURIComponent(text(source))}`;
    link.download = `${steps[current].dataset.stem}.${extension}`;
    link.click();
  }
}

/** The button of each action, if it has one, and its keys.
 * @type {[string, string[], () => void][]} */
const actions = [
  ["back", ["ArrowLeft", "PageUp", "Backspace"], () => show(current - 1)],
  ["next", ["ArrowRight", "PageDown", " "], () => show(current + 1)],
  ["", ["Home"], () => show(0)],
  ["", ["End"], () => show(steps.length)],
  ["svg", ["s"], () => save("figure svg", "svg", (svg) => new XMLSerializer().serializeToString(svg))],
  ["tikz", ["t"], () => save(".tikz", "tex", (tikz) => tikz.textContent)],
  ["theme", ["d"], () => theme.toggle("dark")],
];

for (const [id, , act] of actions.filter(([name]) => name)) {
  button(id).addEventListener("click", act);
}
document.addEventListener("keydown", (event) => {
  const action = actions.find(([, keys]) => keys.includes(event.key));
  const pressesControl = event.key === " " && event.target instanceof Element && event.target.matches("nav *");
  if (action && !pressesControl && !event.altKey && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    action[2]();
  }
});
contents.addEventListener("change", () => show(contents.selectedIndex));
addEventListener("hashchange", showAddressed);

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.addEventListener("change", () => theme.toggle("dark", prefersDark.matches));
theme.toggle("dark", prefersDark.matches);
showAddressed();
