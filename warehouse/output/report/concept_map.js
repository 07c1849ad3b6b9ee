// The concept map. It is laid out in the browser, so that its labels stay legible at every width.
const PIXELS_PER_NODE = 11_000, EDGES_PER_NODE = 2, LAYOUT_STEPS = 400, MAX_LABEL_LENGTH = 26;
const graph = document.getElementById("graph");

function createSvgElement(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
}

// Each leading concept of the selected type is added with its closest neighbours, so that none is isolated.
function selectGraph(maxNodeCount) {
  const nodes = new Map();
  for (const concept of concepts.filter((candidate) => hasSelectedType(candidate) && candidate.related.length)) {
    const group = [concept, ...concept.related.slice(0, selectedType ? 1 : 2).map(([index]) => concepts[index])];
    const additions = group.filter(({ index }) => !nodes.has(index));
    if (nodes.size + additions.length > maxNodeCount) break;
    for (const member of additions) nodes.set(member.index, { concept: member });
  }
  const edges = new Map();
  for (const [index, source] of nodes) {
    for (const [other, weight] of source.concept.related.filter(([key]) => nodes.has(key)).slice(0, EDGES_PER_NODE)) {
      edges.set([index, other].sort().join(), { source, target: nodes.get(other), weight });
    }
  }
  return { nodes: [...nodes.values()], edges: [...edges.values()] };
}

function movePair(a, b, dx, dy) {
  a.x -= dx; a.y -= dy; b.x += dx; b.y += dy;
}

// Fruchterman and Reingold's forces, followed by steps that only separate overlapping labels.
function layOutGraph(nodes, edges, width, height) {
  const spacing = Math.sqrt((width * height) / nodes.length);
  nodes.forEach((node, index) => {
    const [radius, angle] = [0.4 * Math.sqrt((index + 0.5) / nodes.length), 2.4 * index];
    [node.x, node.y] = [width * (0.5 + radius * Math.cos(angle)), height * (0.5 + radius * Math.sin(angle))];
  });
  for (let step = 0; step < LAYOUT_STEPS; step++) {
    const temperature = Math.max(1 - step / (0.8 * LAYOUT_STEPS), 0);
    for (const { source, target } of edges) {
      movePair(source, target, 0.12 * temperature * (source.x - target.x), 0.12 * temperature * (source.y - target.y));
    }
    for (const [index, a] of nodes.entries()) {
      for (const b of nodes.slice(index + 1)) {
        const [dx, dy] = [b.x - a.x || 0.1, b.y - a.y || 0.1];
        const distance = Math.hypot(dx, dy);
        const repulsion = (0.14 * temperature * spacing * Math.exp(-((distance / spacing / 1.2) ** 2))) / distance;
        movePair(a, b, dx * repulsion, dy * repulsion);
        const [overlapX, overlapY] = [(a.width + b.width) / 2 - Math.abs(dx), (a.height + b.height) / 2 - Math.abs(dy)];
        if (temperature > 0.4 || overlapX <= 0 || overlapY <= 0) continue;
        if (overlapX < overlapY) movePair(a, b, (Math.sign(dx) * overlapX) / 2, 0);
        else movePair(a, b, 0, (Math.sign(dy) * overlapY) / 2);
      }
    }
    for (const node of nodes) {
      node.x += 0.02 * temperature * (width / 2 - node.x);
      node.y += 0.02 * temperature * (height / 2 - node.y);
      node.x = Math.min(Math.max(node.x, node.width / 2), width - node.width / 2);
      node.y = Math.min(Math.max(node.y, node.height / 2), height - node.height / 2);
    }
  }
}

function renderMap() {
  const width = graph.clientWidth;
  const { nodes, edges } = selectGraph(Math.max(Math.round((width * 600) / PIXELS_PER_NODE), 26));
  const height = Math.min(120 + 24 * nodes.length, 600);
  graph.setAttribute("viewBox", `0 0 ${width} ${height}`);
  const maxMentions = Math.max(...nodes.map(({ concept }) => concept.mentions));
  graph.replaceChildren();
  for (const node of nodes) {
    const { name, index, type, mentions } = node.concept;
    const fontSize = 11.5 + (width < 600 ? 5 : 9) * Math.sqrt(mentions / maxMentions);
    const characters = [...name];
    const label = characters.length > MAX_LABEL_LENGTH ? `${characters.slice(0, MAX_LABEL_LENGTH - 1).join("")}…` : name;
    node.text = createSvgElement("text", { "font-size": fontSize }, label);
    graph.append(createSvgElement("a", { href: `#c${index}`, "data-type": type }, createSvgElement("title", {}, name), node.text));
    node.height = 1.3 * fontSize + 8;
  }
  // Measured after all labels are added, because each measurement after a change forces a layout.
  for (const node of nodes) node.width = node.text.getComputedTextLength() + 12;
  layOutGraph(nodes, edges, width, height);
  const maxWeight = Math.max(...edges.map(({ weight }) => weight));
  for (const edge of edges) {
    const { source, target, weight } = edge;
    const coordinates = { x1: source.x, y1: source.y, x2: target.x, y2: target.y };
    edge.line = createSvgElement("line", { ...coordinates, "stroke-width": 0.8 + (2 * weight) / maxWeight });
    graph.prepend(edge.line);
  }
  for (const node of nodes) {
    node.text.setAttribute("x", node.x);
    node.text.setAttribute("y", node.y);
    node.text.addEventListener("pointerenter", () => {
      for (const { line, source, target } of edges) line.classList.toggle("active", source === node || target === node);
    });
  }
}

if (graph) {
  typeListeners.push(renderMap);
  window.addEventListener("resize", () => {
    // A phone fires this event when its address bar moves, without a change of width.
    if (graph.clientWidth !== graph.viewBox.baseVal.width) renderMap();
  });
}
