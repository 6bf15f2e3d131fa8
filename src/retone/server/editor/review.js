// Shows a rewrite: its verdict, its edits inline, its scores and its other wordings.

import { changesOf, wordingsOf } from "./changes.js";
import { byId, element, slicer, weave } from "./dom.js";

const SCORES = {
  emotion: "Feeling reached",
  similarity: "Meaning kept",
  fluency: "Fluency",
  intensity: "Intensity",
};

export function clearReview(note) {
  byId("verdict").className = "";
  byId("verdict").textContent = note;
  for (const id of ["review", "scores", "wording-list"]) byId(id).replaceChildren();
  byId("wordings").hidden = true;
}

/** `decide` is called with the part of the review that the user changed. */
export function showReview(review, decide) {
  const { result, wording, rejected } = review;
  const focused = document.activeElement.id;
  clearReview(verdict(result));
  if (result.text === null) byId("verdict").className = "notice";
  if (!result.edits.length) return;

  const wordings = wordingsOf(result);
  byId("review").append(...inline(review, decide));
  // The scores are of the whole wording, so they no longer hold once part of it is rejected.
  if (!rejected.length) byId("scores").append(...meters(wordings[wording].scores));
  byId("wordings").hidden = wordings.length < 2;
  byId("wording-list").append(
    ...wordings.map(({ text, draft }, index) => {
      const radio = element("input", {
        type: "radio",
        name: "wording",
        id: `wording-${index}`,
        checked: index === wording,
        onchange: () => decide({ wording: index, rejected: [] }),
      });
      return element("label", {}, radio, element("span", {}, text ?? draft));
    }),
  );
  byId(focused)?.focus();
}

function verdict({ status, reason, source_emotion, target_emotion, flags }) {
  const words = {
    rewritten: `Rewritten from ${source_emotion} towards ${target_emotion}.`,
    unchanged: `No change needed. ${reason}`,
    partial: `Only partly rewritten. ${reason}`,
    failed: `Not rewritten. ${reason}`,
  }[status];
  const hidden = flags.includes("abuse_in_protected_span");
  return hidden ? `${words} A quote, link or code in it holds abuse, and stays as it is.` : words;
}

function inline({ result, wording, rejected }, decide) {
  const slice = slicer(result.source);
  const changes = changesOf(result.sentences, wordingsOf(result)[wording].edits);
  const stuck = result.sentences.filter(
    ({ status, start, end }) =>
      status === "failed" && !changes.some((change) => change.start < end && change.end > start),
  );

  function edited({ start, end, text }) {
    const old = slice(start, end);
    const words = old.trim();
    const [before, after] = words ? old.split(words) : [old, ""];
    const removed = words && element("del", {}, words);
    return element("span", {}, before, removed, after, text && element("ins", {}, text));
  }

  function stretch({ start, end, edits }) {
    const original = slice(start, end);
    if (!edits) {
      return element("span", { className: "stuck" }, original, element("small", {}, "as written"));
    }
    const isRejected = rejected.includes(start);
    const others = rejected.filter((at) => at !== start);
    const button = (verb, sign, pressed, after) =>
      element("button", {
        id: `${verb}-${start}`,
        title: verb,
        textContent: sign,
        ariaLabel: `${verb} the change to: ${original}`,
        ariaPressed: String(pressed),
        onclick: () => pressed || decide({ rejected: after }),
      });
    const buttons = element(
      "span",
      { className: "decision" },
      button("Accept", "✓", !isRejected, others),
      button("Reject", "✕", isRejected, [...others, start]),
    );
    const words = isRejected ? [original] : weave(slice, start, end, edits, edited);
    return element("span", { className: "change" }, ...words, buttons);
  }

  const stretches = [...changes, ...stuck].sort((a, b) => a.start - b.start);
  return weave(slice, 0, Infinity, stretches, stretch);
}

function meters(scores) {
  return Object.entries(SCORES).map(([name, title]) => {
    const figure = element("b", {}, `${Math.round(100 * scores[name])}%`);
    return element("label", {}, title, figure, element("progress", { value: scores[name] }));
  });
}
