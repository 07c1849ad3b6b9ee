// The concept list, and the type filter that the other sections follow. The scripts are concatenated in one scope.
const PAGE_SIZE = 25;
const [search, order, list, shown, more] = ["search", "order", "list", "shown", "more"].map((id) =>
  document.getElementById(id),
);
const normalizeText = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[\p{Pd}\s]+/gu, " ").toLowerCase();
const concepts = [...list.children].map((element, index) => ({
  element,
  index,
  name: element.querySelector(".name").textContent,
  forms: normalizeText([...element.querySelectorAll(".name, .aliases")].map((cell) => cell.textContent).join(" · ")),
  type: element.dataset.type,
  documents: Number(element.dataset.documents),
  mentions: Number(element.dataset.mentions),
  related: JSON.parse(element.dataset.related),
  series: element.dataset.series?.split(",").map(Number),
}));
const typeListeners = [renderList];
let selectedType = "";
let visibleCount = PAGE_SIZE;
// The concept that a link opened. It is listed first, whatever the filters are.
let pinnedConcept = null;

const hasSelectedType = (concept) => !selectedType || concept.type === selectedType;

function compareConcepts(a, b) {
  if (order.value === "name") return a.name.localeCompare(b.name);
  return order.value === "index" ? a.index - b.index : b[order.value] - a[order.value];
}

function renderList() {
  const query = normalizeText(search.value).trim();
  const matches = concepts.filter((concept) => hasSelectedType(concept) && concept.forms.includes(query));
  const rows = new Set([pinnedConcept, ...matches.sort(compareConcepts).slice(0, visibleCount)].filter(Boolean));
  for (const concept of concepts) concept.element.hidden = !rows.has(concept);
  list.prepend(...[...rows].map(({ element }) => element));
  shown.textContent = `${Math.min(visibleCount, matches.length)} of ${matches.length.toLocaleString("en")} shown.`;
  more.hidden = matches.length <= visibleCount;
}

function resetList() {
  [pinnedConcept, visibleCount] = [null, PAGE_SIZE];
  renderList();
}

function selectType(type) {
  [selectedType, pinnedConcept, visibleCount] = [type, null, PAGE_SIZE];
  for (const button of document.querySelectorAll(".filters button")) {
    button.setAttribute("aria-pressed", button.dataset.type === type);
  }
  for (const listener of typeListeners) listener();
}

function openConcept(fragment) {
  const concept = concepts[/^#c(\d+)$/.exec(fragment)?.[1]];
  if (!concept) return;
  pinnedConcept = concept;
  renderList();
  concept.element.open = true;
  concept.element.scrollIntoView();
}

document.addEventListener("click", ({ target }) => {
  if (target.matches(".filters button")) selectType(target.dataset.type);
  // The fragment does not change if the same link is followed twice.
  const fragment = target.closest("a")?.getAttribute("href");
  if (fragment === location.hash) openConcept(fragment);
});
window.addEventListener("hashchange", () => openConcept(location.hash));
search.addEventListener("input", resetList);
order.addEventListener("change", resetList);
more.addEventListener("click", () => {
  visibleCount += 4 * PAGE_SIZE;
  renderList();
});
document.addEventListener("DOMContentLoaded", () => {
  for (const element of document.querySelectorAll(".filters, .controls, #map, #changes")) element.hidden = false;
  selectType("");
  openConcept(location.hash);
});
