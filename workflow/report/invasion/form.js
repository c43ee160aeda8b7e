// The form. Users' text reaches the page only through textContent and value, never as markup.
const getElement = (id) => document.getElementById(id);
const formatPercent = (share) => `${Math.floor(100 * share + 1e-9)}%`;

function appendElement(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function createTraitField(term, index) {
  const label = appendElement(getElement("traits"), "label", { textContent: model.labels[index] });
  if (term.kind === "number") {
    const hint = index === model.record_index
      ? "Leave blank for a plant new to trade. Enter 0 only if it has long been grown elsewhere."
      : `${term.values[0]} to ${term.values.at(-1)}`;
    appendElement(label, "small", { textContent: ` ${hint}` });
    return appendElement(label, "input", { name: `trait:${term.name}`, type: "text" });
  }
  const select = appendElement(label, "select", { name: `trait:${term.name}` });
  const levels = term.kind === "boolean" ? ["yes", "no"] : [...term.values].sort((a, b) => a.localeCompare(b));
  appendElement(select, "option", { value: "", textContent: "unknown" });
  for (const level of levels) appendElement(select, "option", { value: level, textContent: level });
  if (term.kind === "category") appendElement(select, "option", { value: UNLISTED_LEVEL, textContent: "another, not listed" });
  return select;
}

function createRegionCheckbox(region) {
  const label = appendElement(getElement("regions"), "label");
  const box = appendElement(label, "input", { type: "checkbox", name: "region", value: region });
  label.append(` ${region}`);
  return box;
}

const fields = model.terms.map((term, index) => (term.kind === "g_value" ? null : createTraitField(term, index)));
const checkboxes = model.regions.map(createRegionCheckbox);
const getSelectedRegions = () => checkboxes.flatMap((box, index) => (box.checked ? [index] : []));

function readAnswer(term, index) {
  if (term.kind === "g_value") return computeGValue(getSelectedRegions());
  const text = fields[index].value.trim();
  if (term.kind !== "number") return text === "" ? null : term.kind === "boolean" ? text === "yes" : text;
  // A decimal comma is accepted, except where it is ambiguous: 1,200 could be 1.2 or 1200.
  const isValid = /^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/i.test(text) && !/^[-+]?[1-9]\d{0,2},\d{3}$/.test(text);
  if (text === "") return null;
  return isValid ? Number(text.replace(",", ".")) : NaN;
}

function listContributions(result, answers) {
  const formatAnswer = (index) => {
    const [kind, answer] = [model.terms[index].kind, answers[index]];
    return kind === "boolean" ? (answer ? "yes" : "no") : kind === "g_value" ? answer.toFixed(2) : answer;
  };
  return [1, -1].flatMap((sign) => result.contributions
    .map((contribution, index) => ({ size: sign * contribution, index }))
    .filter(({ size }) => size >= model.min_listed_contribution)
    .sort((a, b) => b.size - a.size)
    .slice(0, model.max_listed_contributions)
    .map(({ size, index }) =>
      `${model.labels[index]}: ${formatAnswer(index)} ${sign > 0 ? "raises" : "lowers"} the risk (${sign > 0 ? "+" : "−"}${size.toFixed(2)})`));
}

function listFlags(result, answers) {
  const flags = [];
  if (result.isNaturalized) flags.push("The study records this species as naturalized, so it is never accepted.");
  if (result.isTrainingSpecies) {
    flags.push("This species helped to fit the forest. Its probability comes from the study's own answers, and from a forest fitted without it.");
  }
  if (result.rejectingKeys.length) flags.push(`This accept is contradicted by: ${result.rejectingKeys.join(", ")}.`);
  model.terms.forEach((term, index) => {
    const [answer, label, low, high] = [answers[index], model.labels[index], term.values[0], term.values.at(-1)];
    const consequence = "It counts as unknown, and the plant gets no decision until you correct or clear it.";
    if (Number.isNaN(answer)) {
      flags.push(`Cannot read ${label}. Write a plain number, such as 1200 or 1.2. ${consequence}`);
    } else if (result.impossibleMask[index]) {
      const evidence = term.kind === "number" ? `ran from ${low} to ${high} in the study. Check the unit` : "had no other value in the study";
      flags.push(`Impossible answer: ${label} ${evidence}. ${consequence}`);
    } else if (term.kind === "number" && answer !== null && (answer < low || answer > high)) {
      flags.push(`Out of range: ${label} ran from ${low} to ${high} in the study. Check the unit.`);
    }
  });
  if (result.hasTooFewAnswers) {
    flags.push(`Too little information: ${formatPercent(result.answeredShare)} is answered, and a decision needs ${formatPercent(model.min_answered)}.`);
  }
  if (result.hasNoRecord) flags.push("No record from other regions. That does not show that a plant is safe, so it cannot be accepted.");
  const unknown = model.terms.flatMap((term, index) =>
    result.isObserved[index] ? [] : [term.kind === "g_value" ? "native regions" : model.labels[index]]);
  if (unknown.length && result.answeredShare > 0) flags.push(`Unknown: ${unknown.join(", ")}.`);
  const unseenRegions = getSelectedRegions().filter((region) => model.shares[region] === null);
  if (unseenRegions.length) flags.push(`Regions without data: ${unseenRegions.map((region) => model.regions[region]).join(", ")}.`);
  return flags;
}

const formatSelectedRegions = () => getSelectedRegions().map((region) => model.regions[region]).join("; ");

function renderResult() {
  const answers = model.terms.map(readAnswer);
  const result = screenPlant(getElement("name").value, answers);
  fields.forEach((field, index) => field?.setAttribute("aria-invalid", String(result.impossibleMask[index])));
  getElement("shown-name").textContent = getElement("name").value || "Your plant";
  getElement("decision").textContent = getElement("result").dataset.decision = result.decision;
  getElement("probability").dataset.value = result.probability;
  // Truncate: 0.1196 must not be displayed as 0.120 beside "accepts below 0.12".
  getElement("probability").textContent = (Math.floor(result.probability * 1000 + 1e-6) / 1000).toFixed(3);
  const isWithheld = result.hasTooFewAnswers || result.isNaturalized || result.impossibleMask.includes(true);
  getElement("outcome").textContent = isWithheld ? "" : model.outcomes[result.decision];
  getElement("chosen").textContent = `Chosen: ${formatSelectedRegions() || "none"}`;
  for (const [id, lines] of [["drivers", listContributions(result, answers)], ["flags", listFlags(result, answers)]]) {
    getElement(id).replaceChildren();
    for (const line of lines) appendElement(getElement(id), "li", { textContent: line });
  }
}

// Returns the displayed decision as plain text, with the date, the answers and the model's identifier.
function formatRecord() {
  const getText = (id) => getElement(id).textContent.replace(/\s+/g, " ").trim();
  const listItems = (id) => [...getElement(id).children].map((item) => `- ${item.textContent}`);
  const answerLines = fields.map((field, index) => {
    if (!field) return `- native regions: ${formatSelectedRegions() || "unknown"}`;
    return `- ${model.labels[index]}: ${field.selectedOptions?.[0].textContent ?? (field.value.trim() || "unknown")}`;
  });
  const paragraphs = [
    ["PLANT SCREENING RECORD", model.caveat],
    [
      `Plant: ${getElement("name").value || "not named"}`,
      `Date: ${new Date().toISOString().slice(0, 16).replace("T", " ")} UTC`,
      `Study: ${model.study}`,
      `Model: ${model.identifier}`,
    ],
    [`Decision: ${getText("decision")}`, `Probability of naturalizing: ${getText("probability")}`, getText("outcome")],
    [...listItems("drivers"), ...listItems("flags")],
    ["Answers", ...answerLines],
    [getText("rule"), getText("performance")],
  ];
  return `${paragraphs.map((lines) => lines.filter(Boolean).join("\n")).filter(Boolean).join("\n\n")}\n`;
}

function saveRecord() {
  const name = getElement("name").value.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 60) || "plant";
  const href = URL.createObjectURL(new Blob([formatRecord()], { type: "text/plain;charset=utf-8" }));
  const download = `screening-${name}-${new Date().toISOString().slice(0, 10)}.txt`;
  Object.assign(document.createElement("a"), { href, download }).click();
}

function filterRegions() {
  const query = getElement("filter").value.trim().toLowerCase();
  for (const box of checkboxes) box.parentElement.hidden = !box.value.toLowerCase().includes(query);
}

const readForm = () => ({ values: fields.map((field) => field?.value), regions: getSelectedRegions() });

function writeForm({ values, regions }) {
  fields.forEach((field, index) => field && (field.value = values[index] ?? ""));
  checkboxes.forEach((box, index) => { box.checked = regions.includes(index); });
}

// Answers belong to the name under which they were entered. Another name clears them, and offers to restore them.
let answeredName = "";
let clearedForm = null;

function handleInput(event) {
  if (event.target === getElement("filter")) return filterRegions();
  const name = getElement("name").value.trim();
  const hasAnswers = getSelectedRegions().length > 0 || fields.some((field) => field?.value);
  if (event.target !== getElement("name")) {
    answeredName = name;
    getElement("cleared").hidden = true;
  } else if (hasAnswers && answeredName && name !== answeredName) {
    clearedForm = readForm();
    writeForm({ values: [], regions: [] });
    getElement("cleared-name").textContent = answeredName;
    getElement("cleared").hidden = false;
  }
  renderResult();
}

function replaceAnswers(form) {
  writeForm(form);
  answeredName = getElement("name").value.trim();
  getElement("cleared").hidden = true;
  filterRegions();
  renderResult();
}

getElement("range").hidden = !model.terms.some((term) => term.kind === "g_value");
getElement("traits").hidden = !fields.some(Boolean);
getElement("plant").addEventListener("submit", (event) => event.preventDefault());

decodeNodes().then(() => {
  getElement("plant").addEventListener("input", handleInput);
  getElement("name").addEventListener("change", () => { answeredName = getElement("name").value.trim(); });
  getElement("restore").addEventListener("click", () => replaceAnswers(clearedForm));
  getElement("clear").addEventListener("click", () => {
    getElement("plant").reset();
    replaceAnswers({ values: [], regions: [] });
  });
  getElement("save").addEventListener("click", saveRecord);
  getElement("print").addEventListener("click", () => window.print());
  window.addEventListener("beforeprint", () => { getElement("record").textContent = formatRecord(); });
  renderResult();
}, () => {
  getElement("decision").textContent = "This browser is too old to load the forest.";
});
