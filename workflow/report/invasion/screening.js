// The decision on one plant: a port of woodcast.invasion.evaluation.screening and the modules that it calls.
const [ACCEPT, FURTHER_ANALYSIS, REJECT] = ["accept", "further analysis", "reject"];
const UNLISTED_LEVEL = "\u0001unlisted";
const knownPlants = new Map(model.known_plants);
const COMPARISONS = {
  above: (value, operand) => value > operand,
  at_least: (value, operand) => value >= operand,
  below: (value, operand) => value < operand,
  at_most: (value, operand) => value <= operand,
  is: (value, operand) => operand.includes(value),
};

// Returns the whole name and each prefix of two or more words, longest first, as keys of `knownPlants`.
function listNameKeys(name) {
  const text = name.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const words = (text.match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => word !== "x");
  const keys = [words.join("")];
  for (let count = words.length - 1; count > 1; count--) keys.push(words.slice(0, count).join(""));
  return keys;
}

// An unreadable number is NaN.
function isImpossible(answer, domain) {
  if (answer === null || domain === null) return false;
  if (domain.levels) return domain.is_closed && answer === UNLISTED_LEVEL;
  return !(answer >= domain.lower && answer <= domain.upper) || domain.missing_codes.includes(answer);
}

// An unknown answer follows both branches, which must agree to decide.
function classifyByKey(key, answers) {
  const steps = new Map(key.steps);
  const reached = new Set([key.root]);
  for (const name of reached) {
    const step = steps.get(name);
    if (!step) continue;
    const answer = answers[step.term] ?? null;
    const isYes = answer === null ? null : COMPARISONS[step.comparison](answer, step.operand);
    if (isYes !== false) reached.add(step.if_yes);
    if (isYes !== true) reached.add(step.if_no);
  }
  const decisions = [...reached].filter((name) => !steps.has(name));
  return decisions.length === 1 ? decisions[0] : FURTHER_ANALYSIS;
}

function listRejectingKeys(answers) {
  const isRejectedBy = (keys) =>
    keys.map((key) => classifyByKey(key, answers)).find((decision) => decision !== FURTHER_ANALYSIS) === REJECT;
  return Object.keys(model.keys).filter((label) => isRejectedBy(model.keys[label]));
}

// `givenAnswers` has a value or null for each predictor, the G-value included.
function screenPlant(name, givenAnswers) {
  const impossibleMask = givenAnswers.map((answer, index) => isImpossible(answer, model.domains[index]));
  const answers = givenAnswers.map((answer, index) => (impossibleMask[index] || answer === UNLISTED_LEVEL ? null : answer));
  const prediction = predictPlant(answers);
  const known = listNameKeys(name).map((key) => knownPlants.get(key)).find(Boolean);
  const heldOut = known?.held_out ?? null;
  const isNaturalized = known?.is_naturalized ?? false;
  const hasTooFewAnswers = prediction.answeredShare < model.min_answered;
  const hasNoRecord = model.record_index !== null && answers[model.record_index] === null;

  const canAccept = prediction.probability < model.accept_below && !isNaturalized && !hasNoRecord;
  let decision = heldOut?.decision ?? (prediction.probability >= model.reject_from ? REJECT : ACCEPT);
  if ((decision === ACCEPT && !canAccept) || hasTooFewAnswers || impossibleMask.includes(true)) decision = FURTHER_ANALYSIS;
  return {
    ...prediction,
    probability: heldOut?.probability ?? prediction.probability,
    contributions: prediction.contributions.map((value, index) => (model.is_important[index] && !heldOut ? value : 0)),
    rejectingKeys: decision === ACCEPT ? listRejectingKeys(answers) : [],
    isTrainingSpecies: heldOut !== null,
    decision, impossibleMask, isNaturalized, hasTooFewAnswers, hasNoRecord,
  };
}
