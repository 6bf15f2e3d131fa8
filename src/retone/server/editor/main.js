// The editor's state, and what each control does to it. Only the user changes the message.

import { call, KeyNeeded, pause, setKey } from "./api.js";
import { outcome } from "./changes.js";
import { byId, element } from "./dom.js";
import { drawGraph, markGraph } from "./graph.js";
import { showMarks } from "./marks.js";
import { clearReview, showReview } from "./review.js";

const PAUSE_TO_DETECT = 150;
const PAUSE_TO_SUGGEST = 600;
const PAUSE_TO_AIM = 150;
const WORDINGS = 3;
// An aim is this, a step of the ladder as { step }, or an emotion as { to }.
const CIVIL = {};

const message = byId("message");
let graph = { families: {} };
let state = {
  text: "",
  detection: null,
  path: [], // from the emotion of the text `pathOf` down to neutral
  pathOf: "",
  ladder: null,
  aim: CIVIL,
  review: null,
};
let history = [];
let busy = false;
const tasks = {};

/** Runs `work` in place of the earlier task of that name, whose reply is then never seen. */
async function latest(name, work) {
  tasks[name]?.abort();
  const { signal } = (tasks[name] = new AbortController());
  try {
    await work(signal);
  } catch (error) {
    if (signal.aborted) return;
    if (name === "suggest") busy = false;
    if (error instanceof KeyNeeded) byId("unlock").hidden = false;
    showError(error.message);
    render();
  }
}

function showError(text) {
  byId("error").textContent = text;
  byId("error").hidden = !text;
}

function update(changes) {
  state = { ...state, ...changes };
  render();
}

function read(text) {
  update({ text, path: text.trim() ? state.path : [], ladder: null });
  suggest(CIVIL, PAUSE_TO_SUGGEST);
  detect();
}

function detect() {
  latest("detect", async (signal) => {
    if (!state.text.trim()) return update({ detection: null });
    await pause(PAUSE_TO_DETECT, signal);
    update({ detection: await call("detect", { text: state.text }, signal) });
  });
}

function suggest(aim, wait = PAUSE_TO_AIM) {
  showError("");
  latest("suggest", async (signal) => {
    busy = state.text.trim() !== "" && aim.step !== 0;
    update({ aim, review: null });
    if (!busy) return;
    if (!(aim.step && state.ladder)) await pause(wait, signal);
    const result = await rewrite(aim, signal);
    const start = result.source_emotion;
    const path = start ? [start, ...graph.paths[start]] : [];
    busy = false;
    update({ path, pathOf: result.source, review: { result, wording: 0, rejected: [] } });
  });
}

async function rewrite({ step, to }, signal) {
  const body = { text: state.text, n: WORDINGS };
  if (!step) return call(to ? "rewrite" : "soften", { ...body, to }, signal);
  if (!state.ladder) update({ ladder: await call("ladder", body, signal) });
  return state.ladder[step - 1];
}

function decide(decision) {
  history.push(state);
  update({ review: { ...state.review, ...decision } });
}

function render() {
  const { text, detection, path, aim, review } = state;
  showMarks(text, detection, graph.families);
  markGraph(path, aim.to ?? (aim.step ? path[aim.step] : null));
  const target = aim.to ?? (review?.result.edits.length && review.result.target_emotion);
  showLadder(path, aim.step ?? Math.max(0, path.indexOf(target)));
  if (review) showReview(review, decide);
  else if (busy) clearReview("Reading your message…");
  else clearReview(text.trim() ? "Your message, as written." : "A calmer wording will show here.");

  const usable = review !== null && review.result.status !== "failed";
  byId("suggestion").ariaBusy = String(busy);
  byId("soften").ariaPressed = String(aim === CIVIL);
  byId("copy").disabled = !(usable || aim.step === 0);
  byId("use").disabled = !usable || outcome(review) === text;
  byId("undo").disabled = !history.length;
  byId("done").textContent = "";
}

function showLadder(path, step) {
  byId("ladder").hidden = path.length < 2;
  byId("ladder").inert = state.pathOf !== state.text;
  byId("ladder").style.setProperty("--stops", path.length);
  byId("slider").max = Math.max(1, path.length - 1);
  byId("slider").value = step;
  byId("slider").ariaValueText = path[step] ?? "";
  const stop = (name, at) =>
    element("span", {
      className: at === step ? "current" : "",
      textContent: name,
      onclick: () => suggest({ step: at }),
    });
  byId("stops").replaceChildren(...path.map(stop));
}

function start() {
  latest("start", async (signal) => {
    graph = await call("graph", undefined, signal);
    byId("unlock").hidden = true;
    drawGraph(graph, (to) => suggest({ to }));
    read(message.value);
  });
}

message.oninput = () => {
  history = []; // undoing now would throw the new typing away
  if (graph.paths) read(message.value);
  else update({ text: message.value });
};

byId("slider").oninput = (event) => suggest({ step: event.target.valueAsNumber });
byId("soften").onclick = () => suggest(CIVIL);

byId("use").onclick = () => {
  history.push(state);
  message.value = outcome(state.review);
  read(message.value);
  message.focus();
};

byId("undo").onclick = () => {
  tasks.suggest.abort();
  busy = false;
  update(history.pop());
  message.value = state.text;
  detect();
  if (!history.length) byId("copy").focus();
};

byId("copy").onclick = async () => {
  try {
    await navigator.clipboard.writeText(state.review ? outcome(state.review) : state.text);
    byId("done").textContent = "Copied";
  } catch {
    showError("The browser allows copying only over HTTPS or on localhost, with its permission.");
  }
};

byId("unlock").onsubmit = (event) => {
  event.preventDefault();
  setKey(byId("key").value);
  start();
};

start();
