const table = document.getElementById("hotspots");
const body = table.tBodies[0];
const headings = [...table.tHead.rows[0].cells];
const byText = new Intl.Collator(undefined, { numeric: true });

headings.forEach((heading, column) => {
  const isNumber = body.rows[0]?.cells[column].dataset.order !== undefined;
  heading.classList.toggle("number", isNumber);
  heading.addEventListener("click", () => {
    const descending = heading.ariaSort ? heading.ariaSort === "ascending" : isNumber;
    headings.forEach((other) => (other.ariaSort = null));
    heading.ariaSort = descending ? "descending" : "ascending";
    const compare = (a, b) => (isNumber ? a.dataset.order - b.dataset.order : byText.compare(a.textContent, b.textContent));
    body.append(...[...body.rows].sort((a, b) => (descending ? -1 : 1) * compare(a.cells[column], b.cells[column])));
  });
});

const flame = document.getElementById("flame");
flame.addEventListener("click", ({ target }) => {
  if (!target.matches("button")) return;
  flame.querySelectorAll(".zoomed").forEach((box) => box.classList.remove("zoomed"));
  for (let box = target.parentElement; box !== flame; box = box.parentElement) box.classList.add("zoomed");
});
