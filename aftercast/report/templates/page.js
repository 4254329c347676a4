// Comfort only: every figure, row and chart opens without it.
const textOf = node => node.textContent.replace(/\s+/g, " ").trim();

// "Back" returns to the list that a row was opened from, and keeps its search and its place.
let cameFromHere = document.referrer.startsWith(`${location.origin}/`);
addEventListener("hashchange", () => { cameFromHere = true; equip(); });
const goBack = link => cameFromHere ? history.back() : location.assign(link.href);
addEventListener("click", event => {
  const link = event.target.closest(".back a");
  if (link) { event.preventDefault(); goBack(link); }
});
addEventListener("keydown", event => {
  const link = document.querySelector(":target .back a, .opened .back a");
  if (link && event.key === "Escape" && !event.target.value) goBack(link);
});
document.querySelector("form.filters")?.addEventListener("change", event => {
  if (event.target.matches("select")) event.target.form.submit();
});

// The server searches and sorts its own lists. This does it for the open list of a file.
function equip() {
  const panel = document.getElementById(location.hash.slice(1));
  const link = (panel ?? document.querySelector(".opened"))?.querySelector(".back a");
  if (link && cameFromHere) link.textContent = "‹ Back";
  const filters = panel?.querySelector(".filters[hidden]");
  if (!filters) return;
  const body = panel.querySelector("tbody"), rows = [...body.rows];
  filters.hidden = false;
  filters.addEventListener("input", () => {
    const words = filters.querySelector("input").value.toLowerCase().split(/\s+/);
    const menus = [...filters.querySelectorAll("select")].filter(menu => menu.value);
    for (const row of rows) {
      const text = [...row.querySelectorAll("td:not(.n)")].map(textOf).join(" ").toLowerCase();
      row.hidden = !words.every(word => text.includes(word))
        || menus.some(menu => textOf(row.cells[menu.dataset.column]) !== menu.value);
    }
    const left = rows.filter(row => !row.hidden).length;
    panel.querySelector("output").value = left < rows.length ? `${left} match. ` : "";
  });
  const heads = [...panel.querySelectorAll("th")];
  for (const head of heads) {
    const button = document.createElement("button");
    button.append(...head.childNodes);
    head.append(button);
    button.addEventListener("click", () => {
      const way = head.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      heads.forEach(each => each.removeAttribute("aria-sort"));
      head.setAttribute("aria-sort", way > 0 ? "ascending" : "descending");
      const text = row => textOf(row.cells[head.cellIndex]);
      const number = row => parseFloat(text(row).replace("−", "-").replaceAll(",", ""));
      // Unknown figures come last either way.
      body.append(...[...rows].sort(head.matches(".n")
        ? (a, b) => isNaN(number(a)) - isNaN(number(b)) || way * (number(a) - number(b))
        : (a, b) => way * text(a).localeCompare(text(b), "en", { numeric: true })));
    });
  }
}
equip();
