// Groups a rewrite's edits by sentence, and applies the accepted ones.

import { slicer, weave } from "./dom.js";

/** Stretches of the source, each with its edits. An edit across two sentences joins them. */
export function changesOf(sentences, edits) {
  const changes = [];
  for (const edit of edits) {
    let touched = sentences.filter(({ start, end }) => edit.start < end && edit.end > start);
    if (!touched.length) touched = sentences.filter(({ start }) => start <= edit.start).slice(-1);
    const start = Math.min(edit.start, touched[0]?.start ?? edit.start);
    const end = Math.max(edit.end, touched.at(-1)?.end ?? edit.end);
    const last = changes.at(-1);
    if (last && start < last.end) {
      last.end = Math.max(last.end, end);
      last.edits.push(edit);
    } else {
      changes.push({ start, end, edits: [edit] });
    }
  }
  return changes;
}

/** The text with every change but the rejected, which are named by where they start. */
export function outcome({ result, wording, rejected }) {
  const edits = changesOf(result.sentences, wordingsOf(result)[wording].edits)
    .filter(({ start }) => !rejected.includes(start))
    .flatMap((change) => change.edits);
  return weave(slicer(result.source), 0, Infinity, edits, (edit) => edit.text).join("");
}

export const wordingsOf = (result) => [result, ...result.alternatives];
