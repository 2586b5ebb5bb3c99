// The player of an exported lesson or race. It only chooses among recorded pictures.
// core/bmpa/lessons/web_page.py writes the JSON that it reads.
"use strict";

const element = (id) => document.getElementById(id);
const content = JSON.parse(element("content").textContent);
const pages = content.pages;
const isLesson = "report" in content;

let index = 0; // of the page on screen; after the last one comes the recap
let page = pages[0];
let places = []; // where each of the page's sliders stands
let isExplained = true; // whether the page's outcome is on screen, if it has one
let playing = null; // the slider that is being played, and its timer

// The student's answers

const BLANK = { prediction: "", isLocked: false, isRevealed: false, written: "", places: null, tries: [] };
const storagePrefix = `bmpa-answers ${JSON.stringify(content.title)} `;
const unsaved = new Map(); // what the browser has refused to store

function load(key) {
  if (unsaved.has(key)) return unsaved.get(key);
  try {
    return JSON.parse(localStorage.getItem(storagePrefix + key));
  } catch {
    return null;
  }
}

function store(key, value) {
  if (!isLesson) return;
  try {
    localStorage.setItem(storagePrefix + key, JSON.stringify(value));
    unsaved.delete(key);
  } catch {
    unsaved.set(key, value);
    element("warning").hidden = false;
  }
}

// An answer is read anew each time, since another tab may have changed it.
const answerTo = (page) => ({ ...BLANK, ...load(page.key) });
const changeAnswer = (changes) => store(page.key, { ...answerTo(page), ...changes });
const isSeen = (page) => !page.has_outcome || answerTo(page).isRevealed;
const predictionOn = (page) => page.choices.indexOf(answerTo(page).prediction) + 1 || null;

function predict(number) {
  if (answerTo(page).isLocked || number > page.choices.length) return;
  changeAnswer({ prediction: page.choices[number - 1] });
  render();
}

function clearAnswers() {
  if (!confirm("Clear your predictions and written answers in this lesson? This cannot be undone.")) return;
  for (const key of [...pages.map((each) => each.key), "student"]) store(key, null);
  element("student").value = "";
  turnTo(0);
}

// Sliders

const sliderNamed = (...names) => page.sliders.findIndex((slider) => names.includes(slider.name));
const homesOf = (page) => page.sliders.map((slider) => slider.home);
const lastPlace = (slider) => page.sliders[slider].labels.length - 1;
const canMove = (slider) => slider >= 0 && (isExplained || slider === sliderNamed("run"));
const firstMovable = (...names) => names.map((name) => sliderNamed(name)).find(canMove) ?? -1;

/** Return where the student left a page's sliders, if the page still has such a picture. */
function placesAsLeft(page) {
  const left = answerTo(page).places;
  return left && left.join() in page.shots ? left : homesOf(page);
}

function moveSlider(slider, place) {
  if (!canMove(slider) || place < 0 || place > lastPlace(slider)) return;
  places[slider] = place;
  if (!(places.join() in page.shots)) {
    // Not every combination is recorded, so the other sliders go back.
    places = homesOf(page);
    places[slider] = place;
  }
  if (place === lastPlace(slider)) isExplained = true;
  changeAnswer(isExplained ? { isLocked: true, isRevealed: true, places } : { isLocked: true });
  render();
}

/** Note a try at the page's goal, once a slider has come to rest. */
function noteTry() {
  const made = page.shots[places.join()].goal_try;
  const tries = answerTo(page).tries;
  if (made?.setting && isExplained && !tries.some((earlier) => earlier.setting === made.setting)) {
    changeAnswer({ tries: [...tries, made] });
    render();
  }
}

function moveByHand(slider, place) {
  pause();
  moveSlider(slider, place);
  noteTry();
}

/** Move a slider to the recorded value that is nearest to a multiple of its present one. */
function multiply(slider, factor) {
  if (slider < 0) return;
  const values = page.sliders[slider].values;
  const distances = values.map((value) => Math.abs(Math.log(value / values[places[slider]] / factor)));
  moveByHand(slider, distances.indexOf(Math.min(...distances)));
}

function play(slider) {
  pause();
  const timer = setInterval(() => {
    moveSlider(slider, places[slider] + 1);
    if (places[slider] === lastPlace(slider)) pause();
  }, page.sliders[slider].milliseconds);
  playing = { slider, timer };
  moveSlider(slider, places[slider] === lastPlace(slider) ? 0 : places[slider]);
}

function pause() {
  if (!playing) return;
  clearInterval(playing.timer);
  playing = null;
  render();
}

function playOrPause(slider) {
  if (playing?.slider === slider) pause();
  else if (canMove(slider) && page.sliders[slider].milliseconds) play(slider);
}

// Going through the pages

const isAtRecap = () => index === pages.length;

/** Show a page as the student left it, or else from its start. */
function turnTo(newIndex, fromStart = false) {
  pause();
  index = Math.min(Math.max(newIndex, 0), pages.length);
  store("page", index);
  page = pages[Math.min(index, pages.length - 1)];
  isExplained = isSeen(page) && !fromStart;
  const atStart = page.sliders.map((slider) => (slider.name === "run" ? 0 : slider.home));
  places = isExplained ? placesAsLeft(page) : atStart;
  element("sliders").replaceChildren(...page.sliders.map(makeSlider));
  if (isLesson) element("choices").replaceChildren(...page.choices_html.map(makeChoice));
  render();
  scrollTo(0, 0);
}

/** Reveal the page's outcome, or else turn to the next page. */
function goForward() {
  const run = sliderNamed("run");
  if (isAtRecap() || isExplained) {
    turnTo(index + 1);
  } else if (run < 0) {
    isExplained = true;
    changeAnswer({ isLocked: true, isRevealed: true, places });
    render();
  } else if (playing) {
    moveByHand(run, lastPlace(run));
  } else {
    play(run);
  }
}

const canRewind = () => !isAtRecap() && page.has_outcome && isExplained;

/** Return to the start of this page, or from there to the previous one. */
function goBack() {
  if (canRewind()) turnTo(index, true);
  else if (index > 0) turnTo(index - 1);
}

// What is on screen

function makeSlider(slider, number) {
  const row = element("slider").content.firstElementChild.cloneNode(true);
  const [button, input] = row.querySelectorAll("button, input");
  row.querySelector("span").textContent = slider.title;
  row.querySelector("output").style.minWidth = `${Math.max(...slider.labels.map((label) => label.length))}ch`;
  button.hidden = !slider.milliseconds;
  button.onclick = () => playOrPause(number);
  input.max = slider.labels.length - 1;
  input.oninput = () => {
    const place = input.valueAsNumber; // Pausing would put the slider back.
    pause();
    moveSlider(number, place);
  };
  input.onchange = noteTry;
  return row;
}

function makeChoice(html, place) {
  const button = document.createElement("button");
  button.innerHTML = html;
  button.onclick = () => predict(place + 1);
  return button;
}

/** Set an element's content only if it is new, or a screen reader would read it out again. */
function show(id, property, value) {
  const target = element(id);
  if (target.shown !== value) target[property] = target.shown = value;
}

function render() {
  renderPicture();
  renderSliders();
  if (!isLesson) return;
  element("page").hidden = element("stage").hidden = isAtRecap();
  element("recap").hidden = !isAtRecap();
  show("heading", "textContent", isAtRecap() ? "Recap" : page.title);
  element("pages").selectedIndex = index;
  element("back").disabled = index === 0 && !canRewind();
  element("forward").hidden = isAtRecap();
  element("forward").textContent = forwardText();
  if (isAtRecap()) {
    renderRecap();
  } else {
    renderWords();
    renderChoices();
  }
}

function renderPicture() {
  const hasRun = sliderNamed("run") >= 0;
  const shot = isExplained || hasRun ? page.shots[places.join()] : page.opening;
  element("picture").hidden = !shot;
  if (shot) {
    show("picture", "src", content.pictures[shot.picture]);
    element("picture").alt = shot.alt;
  }
  // A study has no picture until it has run, but its caption says what will be run.
  element("caption").textContent = (shot ?? page.shots[""]).caption.replaceAll("\n", " · ");
  element("remark").textContent = page.remark;
}

function renderSliders() {
  page.sliders.forEach((slider, number) => {
    const row = element("sliders").children[number];
    const [button, input, output] = row.querySelectorAll("button, input, output");
    row.hidden = !canMove(number);
    button.textContent = playing?.slider === number ? "Pause" : "Play";
    input.value = places[number];
    output.textContent = slider.labels[places[number]];
    input.setAttribute("aria-valuetext", output.textContent);
  });
}

function forwardText() {
  if (isExplained) return index + 1 < pages.length ? "Next" : "Recap";
  if (playing) return "Skip";
  return page.runs ? "Run" : "Reveal";
}

function renderWords() {
  show("words", "innerHTML", (isExplained && page.explanation_html) || page.text_html);
  // The words that are not shown keep their room, so that the picture does not jump.
  show("other-words", "innerHTML", isExplained ? page.text_html : page.explanation_html);
  element("verdict").hidden = !page.choices.length;
  show("verdict", "textContent", verdict());
  show("goal", "textContent", goalText());
  element("writing").hidden = !(page.question && isExplained);
  show("question", "innerHTML", page.question_html);
  const written = answerTo(page).written;
  if (element("written").value !== written) element("written").value = written;
}

function verdict() {
  if (!isExplained) return answerTo(page).isLocked ? "Your prediction is locked." : "";
  if (!predictionOn(page)) return "You made no prediction.";
  return `Your prediction was ${predictionOn(page) === page.right ? "right" : "wrong"}.`;
}

function goalText() {
  if (!page.goal || !isExplained) return "";
  const sentences = [`Goal: ${page.goal}`];
  const made = page.shots[places.join()].goal_try;
  if (made) sentences.push(`${made.reached ? "Reached" : "Not reached"}: ${made.result}.`);
  const budgets = answerTo(page).tries.filter((each) => each.reached && each.budget).map((each) => each.budget);
  if (budgets.length && page.asks_smallest_budget) {
    sentences.push(`Your smallest so far: B = ${Math.min(...budgets).toLocaleString("en")}.`);
  }
  return sentences.join(" ");
}

function renderChoices() {
  element("choices").hidden = !page.choices.length;
  [...element("choices").children].forEach((button, place) => {
    const isPicked = place + 1 === predictionOn(page);
    const isRight = isExplained && place + 1 === page.right;
    const isWrong = isExplained && isPicked && !isRight;
    button.className = isRight ? "right" : isWrong ? "wrong" : "";
    button.dataset.mark = isRight ? "✓" : isWrong ? "✗" : place + 1;
    button.setAttribute("aria-pressed", isPicked);
    button.setAttribute("aria-disabled", answerTo(page).isLocked);
  });
}

function renderRecap() {
  const made = pages.filter((each) => isSeen(each) && predictionOn(each));
  const right = made.filter((each) => predictionOn(each) === each.right);
  const asked = pages.filter((each) => each.question);
  const written = asked.filter((each) => answerTo(each).written.trim());
  const unseen = pages.flatMap((each, place) => (isSeen(each) ? [] : [place + 1]));
  element("tally").textContent = [
    made.length && `Predictions right: ${right.length} of ${made.length}`,
    asked.length && `Answers written: ${written.length} of ${asked.length}`,
    unseen.length && `Pages still to run: ${unseen.join(", ")}`,
  ].filter(Boolean).join("\n");
  show("points", "innerHTML", content.closing_html);
}

// The report, as core/bmpa/lessons/report.py makes it

const TAG = /\{\{([#^])(\w+)\}\}\n?(.*?)\{\{\/\2\}\}\n?|\{\{(&?)(\w+)\}\}/gs;
const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#x27;" };

/** Return a template with its tags replaced, as core/bmpa/lessons/html_templates.py describes. */
function fillTemplate(template, values) {
  return template.replace(TAG, (_, kind, section, body, isHtml, name) => {
    if (name) return isHtml ? values[name] : String(values[name]).replace(/[&<>"']/g, (c) => ENTITIES[c]);
    const value = values[section];
    const items = Array.isArray(value) ? value : value ? [{}] : [];
    if (kind === "^") return items.length ? "" : fillTemplate(body, values);
    return items.map((item) => fillTemplate(body, { ...values, ...item })).join("");
  });
}

function pageRecord(page) {
  const written = answerTo(page).written.trim();
  return {
    title: page.title,
    text: page.text,
    choices: page.choices,
    right: isSeen(page) ? page.right : null,
    prediction: predictionOn(page),
    question: isSeen(page) || written ? page.question : "",
    written,
    goal: page.goal,
    tries: answerTo(page).tries,
  };
}

function reportSection(page, place) {
  const record = pageRecord(page);
  // A run is shown at its end, wherever the student has scrubbed it to.
  const left = placesAsLeft(page).map((at, n) => (page.sliders[n].name === "run" ? page.sliders[n].home : at));
  const shot = page.shots[left.join()];
  return {
    ...page,
    ...record,
    ...shot,
    number: place + 1,
    is_seen: isSeen(page),
    has_choices: page.choices.length > 0,
    prediction_html: page.choices_html[record.prediction - 1] ?? "",
    right_html: page.choices_html[record.right - 1] ?? "",
    picture: content.pictures[shot.picture],
  };
}

function reportHtml(student) {
  const { format, version, template } = content.report;
  const date = new Date().toLocaleDateString("sv"); // Swedish dates are written as 2027-01-31.
  const record = { format, version, lesson: content.title, student, date, pages: pages.map(pageRecord) };
  return fillTemplate(template, {
    ...record,
    record: JSON.stringify(record).replaceAll("<", "\\u003c"),
    pages: pages.map(reportSection),
    recap_html: pages.every(isSeen) ? content.recap_html : "",
  });
}

function saveReport(event) {
  event.preventDefault();
  const student = element("student").value.trim();
  const words = `${content.title} ${student}`.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([reportHtml(student)], { type: "text/html" }));
  link.download = `${[...words, "report"].join("-")}.html`;
  link.click();
}

// The keys, which are those of the app

function actionOf(event) {
  const key = event.key.toLowerCase();
  const factor = event.shiftKey ? 0.5 : 2;
  const time = firstMovable("replay", "step", "run");
  if (isLesson && key === "pagedown") return goForward;
  if (isLesson && key === "pageup") return goBack;
  if (isAtRecap() || event.target.matches("textarea, select")) return null;
  if (isLesson && /^[1-9]$/.test(key)) return () => predict(Number(key));
  if (key === "b") return () => multiply(sliderNamed("budget", "memory"), factor);
  if (key === "g") return () => multiply(sliderNamed("gamma"), factor);
  if (key === "j") return () => playOrPause(firstMovable("progress", "run"));
  if (key === " " && !event.target.matches("button")) return () => playOrPause(time);
  if (event.target.matches("input")) return null;
  if (key === "arrowleft") return () => moveByHand(time, places[time] - 1);
  if (key === "arrowright") return () => moveByHand(time, places[time] + 1);
  return null;
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  // On a page that asks for an answer, typing goes there without a click first.
  const isAsking = isLesson && !isAtRecap() && !element("writing").hidden;
  if (isAsking && /^\S$/u.test(event.key) && !event.target.matches("select")) {
    element("written").focus();
    return;
  }
  const action = actionOf(event);
  if (action) {
    event.preventDefault();
    action();
  }
}

// Starting

function setUpLesson() {
  const titles = [...pages.map((each, place) => `${place + 1}. ${each.title}`), "Recap"];
  element("pages").append(...titles.map((title) => new Option(title)));
  element("pages").onchange = (event) => turnTo(event.target.selectedIndex);
  element("back").onclick = goBack;
  element("forward").onclick = goForward;
  element("written").oninput = (event) => changeAnswer({ written: event.target.value });
  element("student").value = load("student") ?? "";
  element("student").oninput = (event) => store("student", event.target.value);
  element("report").onsubmit = saveReport;
  element("clear").onclick = clearAnswers;
  addEventListener("storage", () => !isAtRecap() && renderWords());
}

element("picture").onload = ({ target }) => {
  target.style.maxHeight = `${(100 * target.naturalHeight) / target.naturalWidth}vw`;
};
addEventListener("keydown", onKey);
if (isLesson) setUpLesson();
turnTo(isLesson ? (load("page") ?? 0) : 0);
