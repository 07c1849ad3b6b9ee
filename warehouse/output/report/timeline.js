// The share of documents that mention a concept in each period.
const SERIES_COUNT = 10;
const periods = [...document.querySelectorAll("#periods i")].map(({ dataset }) => ({
  label: dataset.label,
  count: Number(dataset.count),
}));
const datedCount = periods.reduce((total, { count }) => total + count, 0);

function createElement(name, properties, ...children) {
  const element = Object.assign(document.createElement(name), properties);
  element.append(...children);
  return element;
}

const copyAxis = () => document.querySelector("#periods + .axis").cloneNode(true);

function createBars({ name, type, series }) {
  // The share of a nearly empty period is unreliable, so its denominator is raised.
  const shares = series.map((count, index) => count / Math.max(periods[index].count, datedCount / periods.length / 4));
  const bars = shares.map((share, index) => {
    const { label, count } = periods[index];
    const bar = createElement("i", { title: `${label}: ${series[index]} of ${count} documents` });
    bar.style.height = `${(100 * share) / Math.max(...shares) || 0}%`;
    return bar;
  });
  const chart = createElement("div", { className: "bars", role: "img", ariaLabel: `${name} over time` }, ...bars);
  chart.dataset.type = type;
  return chart;
}

// The log-likelihood ratio G² against a constant share, and the period with the largest excess.
function measureChange(concept) {
  const share = concept.series.reduce((total, count) => total + count) / datedCount;
  const terms = concept.series.map((count, index) => (count ? 2 * count * Math.log(count / share / periods[index].count) : 0));
  return { concept, change: terms.reduce((total, term) => total + term), peak: terms.indexOf(Math.max(...terms)) };
}

function renderChanges() {
  // About three standard deviations above the value that chance gives.
  const freedom = periods.filter(({ count }) => count).length - 1;
  const minChange = freedom + 3 * Math.sqrt(2 * freedom) + 3;
  const rows = concepts
    .filter(hasSelectedType)
    .map(measureChange)
    .filter(({ change }) => change > minChange)
    .sort((a, b) => b.change - a.change)
    .slice(0, SERIES_COUNT)
    .sort((a, b) => a.peak - b.peak)
    .flatMap(({ concept }) => [createElement("a", { href: `#c${concept.index}` }, concept.name), createBars(concept)]);
  const placeholder = createElement("span", { className: "muted" }, "No significant changes.");
  document.querySelector("#changes .series").replaceChildren(...(rows.length ? [...rows, copyAxis()] : [placeholder]));
}

if (periods.length) {
  typeListeners.push(renderChanges);
  for (const concept of concepts) {
    const addChart = () =>
      concept.element
        .querySelector("dl")
        .append(createElement("dt", {}, "Over time"), createElement("dd", {}, createBars(concept), copyAxis()));
    concept.element.addEventListener("toggle", addChart, { once: true });
  }
}
