// Search, filters and order for the comments. It listens on the document, since the demo replaces its report.
function showComments(section, count) {
  const list = section.querySelector("ol");
  const [order, ...filters] = section.querySelectorAll("select");
  const words = section.querySelector("input").value.toLowerCase().split(/\s+/);
  const comments = [...list.children].sort((a, b) => b.dataset[order.value] - a.dataset[order.value]);
  const found = comments.filter((comment) => {
    const text = comment.querySelector(".typed").textContent.toLowerCase();
    const passes = (filter) => !filter.value || comment.dataset[filter.name] === filter.value;
    return filters.every(passes) && words.every((word) => text.includes(word));
  });
  const shown = new Set(found.slice(0, count));
  for (const comment of comments) comment.hidden = !shown.has(comment);
  list.append(...shown);
  section.querySelector("button").hidden = found.length <= count;
  section.querySelector("[role=status]").textContent = `${found.length} comment${found.length === 1 ? "" : "s"}`;
}

for (const type of ["input", "click"]) {
  document.addEventListener(type, ({ target }) => {
    const section = target.closest("#comments");
    const more = section?.querySelector("button");
    if (!section || (type === "click" && target !== more)) return;
    const kept = target === more ? section.querySelectorAll("li:not([hidden])").length : 0;
    showComments(section, kept + Number(more.dataset.pageSize));
  });
}
