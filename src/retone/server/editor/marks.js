// Paints a detection behind the text box, and names each sentence's emotion below it.

import { byId, element, slicer, weave } from "./dom.js";

const STRENGTHS = ["faint", "mild", "strong", "intense"];

/** While a new detection is on its way, the sentences that typing has not moved keep their tint. */
export function showMarks(text, detection, families) {
  const slice = slicer(text);
  const detected = slicer(detection?.source ?? "");
  const sentences = (detection?.sentences ?? []).filter(
    ({ start, end }) => slice(start, end) === detected(start, end),
  );
  const tint = (emotion) => `tint ${families[emotion] ?? "neutral"}`;

  function tinted({ start, end, emotion }) {
    const words = detection.spans
      .filter((span) => span.start < end && span.end > start)
      .map((span) => ({ start: Math.max(span.start, start), end: Math.min(span.end, end) }));
    const mark = (word) => element("mark", {}, slice(word.start, word.end));
    return element("span", { className: tint(emotion) }, ...weave(slice, start, end, words, mark));
  }

  function label({ start, end, emotion }) {
    const opening = element("span", {}, slice(start, end));
    return element("li", { className: tint(emotion) }, element("b", {}, emotion), " ", opening);
  }

  // The last line break gives a final empty line its height, as in the text box.
  byId("marks").replaceChildren(...weave(slice, 0, Infinity, sentences, tinted), "\n");
  byId("sentences").replaceChildren(...sentences.map(label));
  const mood = text && detection?.emotion ? describe(detection) : "";
  if (byId("mood").textContent !== mood) byId("mood").textContent = mood;
}

function describe({ emotion, intensity }) {
  if (emotion === "neutral") return "Reads as neutral";
  const level = Math.min(Math.floor(intensity * STRENGTHS.length), STRENGTHS.length - 1);
  return `Reads as ${STRENGTHS[level]} ${emotion}`;
}
