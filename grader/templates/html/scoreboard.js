// Sorts and filters the scoreboard. scoreboard.js.hash must hold the hash of this file.
{
  const table = document.querySelector(".marks");
  const rows = [...table.tBodies[0].rows];
  const headings = [...table.tHead.rows[0].cells];
  const [tools, find, show, shown] = ["tools", "find", "show", "shown"].map((id) => document.getElementById(id));
  const [RANK, PERSON] = [0, 1];

  // A search ignores letter case, accents and the order of its words.
  const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const people = rows.map((row) => folded(row.querySelector("a").textContent));
  const filter = () => {
    const words = folded(find.value).split(/[\s,]+/);
    const chosen = new Set(show.value.split(" "));
    rows.forEach((row, index) => {
      const isChosen = !show.value || chosen.has(String(index));
      row.hidden = !(isChosen && words.every((word) => people[index].includes(word)));
    });
    shown.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} shown`;
  };
  find.oninput = show.onchange = filter;
  addEventListener("pageshow", filter);
  tools.hidden = false;

  const names = new Intl.Collator(undefined, { numeric: true });
  const sort = (column) => {
    const before = headings[column].getAttribute("aria-sort");
    const ascends = before ? before === "descending" : column === RANK || column === PERSON;
    const sign = ascends ? 1 : -1;
    const order = (a, b) => {
      const texts = [a, b].map((row) => row.cells[column].textContent);
      if (column === PERSON) return sign * names.compare(...texts);
      // What has no number comes last either way.
      const [x, y] = texts.map(parseFloat);
      return isNaN(x) - isNaN(y) || sign * (x - y) || 0;
    };
    table.tBodies[0].append(...[...rows].sort(order));
    headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    headings[column].setAttribute("aria-sort", ascends ? "ascending" : "descending");
  };
  headings.forEach((heading, column) => {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    button.onclick = () => sort(column);
    heading.append(button);
  });
}
