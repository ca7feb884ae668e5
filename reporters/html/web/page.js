"use strict";

// The filters stay hidden unless scripts run, so that no control is ever dead.
for (const form of document.querySelectorAll("form.filter")) {
  const section = form.closest("section");
  const findings = [...section.querySelectorAll(".finding")].map((node) => ({
    node,
    words: (node.closest(".group").firstElementChild.textContent + node.textContent).toLowerCase(),
  }));
  const apply = () => {
    const { severity, category, text } = Object.fromEntries(new FormData(form));
    const wanted = text.toLowerCase().split(/\s+/);
    let shown = 0;
    for (const { node, words } of findings) {
      node.hidden = !(
        ["", node.dataset.severity].includes(severity) &&
        ["", node.dataset.category].includes(category) &&
        wanted.every((word) => words.includes(word))
      );
      shown += !node.hidden;
    }
    const narrowed = shown < findings.length;
    for (const more of section.querySelectorAll(".group > details")) more.open = narrowed;
    section.querySelector("output").value = narrowed ? `${shown} of ${findings.length} shown` : "";
    section.querySelector(".no-match").hidden = shown > 0;
  };
  form.hidden = false;
  form.addEventListener("input", apply);
  form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("pageshow", apply); // the browser restores the fields on the way back

  // A link to a finding shows it, whatever the filter was. The address may name it already, so clicks count too.
  const reveal = (hash) => {
    const node = document.getElementById(hash.slice(1));
    if (!node?.matches(".finding") || !section.contains(node)) return;
    if (node.hidden) {
      form.reset();
      apply();
    }
    node.closest("details")?.setAttribute("open", "");
    node.scrollIntoView();
  };
  addEventListener("click", (event) => reveal(event.target.closest("a[href^='#']")?.hash ?? ""));
  for (const event of ["hashchange", "pageshow"]) addEventListener(event, () => reveal(location.hash));
}

// A choice in a list applies at once, and an empty field stays out of the address.
for (const form of document.querySelectorAll("form.instant")) {
  form.addEventListener("change", (event) => event.target.matches("select") && form.requestSubmit());
  form.addEventListener("formdata", ({ formData }) => {
    for (const [name, value] of [...formData]) if (!value) formData.delete(name);
  });
}

// Two runs can be ticked. A third takes the place of the one that was ticked first.
const ticks = document.querySelector("form.ticks");
if (ticks) {
  let ticked = [];
  const update = () => {
    ticked = [...new Set([...ticked, ...ticks.querySelectorAll(":checked")])].filter((box) => box.checked);
    while (ticked.length > 2) ticked.shift().checked = false;
    ticks.querySelector("button").disabled = !ticked.length;
    ticks.querySelector("output").value = [
      "Tick two runs to compare them.", "Tick another, or compare this one with the run before.", "Two runs are ticked.",
    ][ticked.length];
  };
  ticks.addEventListener("change", update);
  addEventListener("pageshow", update);
}

// A chart is one tab stop. The arrow keys move along its runs.
addEventListener("keydown", (event) => {
  const step = { ArrowLeft: "previousElementSibling", ArrowRight: "nextElementSibling" }[event.key];
  if (step && !event.altKey && event.target.matches(".plot a")) event.target[step]?.focus();
});

// A tab that is left open must not go on showing an old verdict as the current one.
const changed = document.querySelector(".changed");
if (changed) {
  const say = (id) => changed.querySelectorAll("p").forEach((line) => (line.hidden = line.id !== id));
  const look = async () => {
    if (document.hidden) return;
    const stamp = await fetch("/api/stamp").then((reply) => reply.ok && reply.json(), () => false);
    say(!stamp ? "stopped" : stamp !== changed.dataset.stamp && "newer");
  };
  setInterval(look, 5000);
  document.addEventListener("visibilitychange", look);
}
