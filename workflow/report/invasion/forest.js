// The forest's prediction: a port of encoding.py, g_values.py and forest/model.py in woodcast.invasion.models.
// A browser test asserts that both give the same probabilities.
"use strict";

const model = JSON.parse(document.getElementById("model").textContent);
const nodes = {};

async function decodeNodes() {
  for (const [name, text] of Object.entries(model.nodes)) {
    const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    const buffer = await new Response(stream).arrayBuffer();
    nodes[name] = name === "thresholds" ? new Float32Array(buffer) : new Int32Array(buffer);
  }
}

const sum = (values) => values.reduce((total, value) => total + value, 0);
const roundHalfUp = (value) => Math.floor(value * 1e6 + 0.5) / 1e6;

function computeGValue(regions) {
  const shares = regions.map((region) => model.shares[region]).filter((share) => share !== null);
  return shares.length ? sum(shares) / shares.length : null;
}

// Returns the matrix column at `offset` within a predictor's columns, or NaN for a missing value.
function encodeAnswer(term, answer, offset) {
  if (answer === null) return NaN;
  if (term.kind === "category") {
    const level = term.values.indexOf(answer);
    return level < 0 ? NaN : Number(level === offset);
  }
  if (term.kind !== "number") return Number(answer);
  const belowCount = term.values.filter((value) => value < answer).length;
  return term.values.length ? (2 * belowCount + term.values.includes(answer) - 1) / 2 : NaN;
}

// Returns the trees' mean vote, and each predictor's contribution to it.
function traverseTrees(row) {
  const { roots, columns, thresholds } = nodes;
  const { right_offsets: rightOffsets, sample_counts: sampleCounts, naturalized_counts: naturalizedCounts } = nodes;
  const getShare = (node) => naturalizedCounts[node] / sampleCounts[node];
  // The change in a path's value from `node` to `child`. Without shrinkage, a path's value is its node's share.
  const getChange = (node, child) => (getShare(child) - getShare(node)) / (1 + model.shrinkage / sampleCounts[node]);
  const contributions = model.terms.map(() => 0);
  let votes = 0;
  for (const root of roots) {
    const stack = [[root, 1, getShare(root)]];
    while (stack.length) {
      let [node, weight, pathValue] = stack.pop();
      while (columns[node] >= 0) {
        const value = row[columns[node]];
        const right = node + rightOffsets[node];
        const child = value > thresholds[node] ? right : node + 1;
        if (Number.isNaN(value)) {
          stack.push([right, (weight * sampleCounts[right]) / sampleCounts[node], pathValue + getChange(node, right)]);
          weight = (weight * sampleCounts[child]) / sampleCounts[node];
        } else {
          contributions[model.term_indices[columns[node]]] += (weight * getChange(node, child)) / roots.length;
        }
        pathValue += getChange(node, child);
        node = child;
      }
      votes += weight * pathValue;
    }
  }
  return { vote: votes / roots.length, contributions };
}

// `answers` has a value or null for each predictor, the G-value included.
function predictPlant(answers) {
  const row = Float32Array.from(model.term_indices, (index, column) =>
    encodeAnswer(model.terms[index], answers[index], column - model.first_columns[index]));
  const { vote, contributions } = traverseTrees(row);
  const probability = roundHalfUp((vote * model.odds_factor) / (vote * model.odds_factor + 1 - vote));
  const isObserved = model.first_columns.map((start) => Number(!Number.isNaN(row[start])));
  const computeShare = (weights) => sum(weights.map((weight, index) => weight * isObserved[index])) / Math.max(sum(weights), 1e-12);
  const byImportance = computeShare(model.completeness.map((weight, index) => weight * model.importance[index]));
  const answeredShare = roundHalfUp(Math.min(computeShare(model.completeness), byImportance));
  return { probability, answeredShare, isObserved, contributions };
}
