// Sorts and filters the findings of a report, and opens the one that the address names.
(function () {
  "use strict";

  const list = document.getElementById("findings");
  const search = document.getElementById("search");
  const kind = document.getElementById("kind");
  const columns = Array.from(document.getElementById("columns").children);
  const rows = Array.from(list.children);
  const texts = rows.map((row) => row.textContent.toLowerCase());

  function filter() {
    const words = search.value.toLowerCase().split(/\s+/);
    rows.forEach((row, i) => {
      const fits = !kind.value || row.dataset.kind === kind.value;
      row.hidden = !(fits && words.every((word) => texts[i].includes(word)));
    });
    const shown = rows.filter((row) => !row.hidden).length;
    document.getElementById("shown").value = `${shown} of ${rows.length}`;
  }

  // A second click turns the order round. Counts start with the highest.
  function sortBy(column, index) {
    const isCount = column.classList.contains("count");
    const sign = column.dataset.order ? -column.dataset.order : isCount ? -1 : 1;
    columns.forEach((other) => delete other.dataset.order);
    column.dataset.order = sign;
    const keyed = rows.map((row) => {
      const text = row.firstChild.children[index].textContent;
      return { row, key: isCount ? Number(text) : text.toLowerCase() };
    });
    keyed.sort((a, b) => sign * ((a.key > b.key) - (a.key < b.key)));
    list.textContent = "";
    keyed.forEach(({ row }) => list.append(row));
  }

  search.form.addEventListener("input", filter);
  search.form.addEventListener("submit", (event) => event.preventDefault());
  columns.forEach((column, i) => column.addEventListener("click", () => sortBy(column, i)));
  filter();

  const named = rows.find((row) => "#" + row.id === location.hash);
  if (named) named.open = true;
})();
