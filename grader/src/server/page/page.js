// The page of `judge serve`. A person's key follows the `#` of the address, so it is in no log.
// Text from the server only ever becomes a text node.

const POLL_MS = 400;
const BOARD_MS = 10000;
const MEANINGS = {
  AC: "accepted", PC: "partly correct", WA: "wrong answer", TLE: "time limit exceeded",
  MLE: "memory limit exceeded", OLE: "output limit exceeded", RE: "run-time error",
  CE: "compile error", JE: "judge error, which is not your fault", SKIP: "skipped",
};

const key = location.hash.slice(1);
const part = (id) => document.getElementById(id);
// The source that was typed for each problem, by its name.
const drafts = new Map();
let languages = [];
let problem = null;
let followed = null;

async function api(path, body) {
  const headers = { Authorization: `Bearer ${key}`, "Content-Type": "application/json" };
  const options = { headers, method: body ? "POST" : "GET", body: JSON.stringify(body) };
  const reply = await fetch(`api/v1/${path}`, options).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (reply.status === 401) throw new Error("This link is not valid. Open your own link, with all that follows the #.");
  const value = await reply.json();
  if (!reply.ok) throw new Error(value.error);
  return value;
}

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(Boolean));
  return element;
}

function say(id, message) {
  Object.assign(part(id), { textContent: message, hidden: !message });
}

// Returns a handler that shows its failure in the element with this id.
const guarded = (id, work) => (...values) => work(...values).then(() => say(id, ""), (error) => say(id, error.message));
const badge = (verdict) => make("abbr", { className: `badge ${verdict}`, title: MEANINGS[verdict] }, verdict);
const points = (it) => (it.score === null ? "" : `${+it.score.toFixed(2)} / ${+it.max_score.toFixed(2)}`);
const file = (title, text) => (text ? [make("h5", {}, title), make("pre", { tabIndex: 0 }, text)] : []);

function table(titles, rows, whenEmpty) {
  if (rows.length === 0) return make("div", { className: "text dim" }, whenEmpty);
  const line = (tag) => (cells) => make("tr", {}, cells.map((cell) => make(tag, {}, cell)));
  return make("table", { className: "list" }, make("thead", {}, line("th")(titles)), make("tbody", {}, rows.map(line("td"))));
}

// Replaces an element's content only if it differs, so that the keyboard's focus stays.
function update(id, content) {
  if (!content.isEqualNode(part(id).firstChild)) part(id).replaceChildren(content);
}

async function showLists() {
  const { name } = problem;
  const [all, board] = await Promise.all([api("submissions"), api(`problems/${encodeURIComponent(name)}/board`)]);
  if (name !== problem.name) return;
  const own = all.filter((it) => it.problem === name).map((it) => [
    make("button", { value: it.id, onclick: () => follow(it.id) }, new Date(it.submitted).toLocaleString([], { dateStyle: "short", timeStyle: "short" })),
    it.verdict ? badge(it.verdict) : it.state,
    points(it),
  ]);
  update("mine", table(["Submitted", "Verdict", "Score"], own, "You have submitted nothing yet."));
  const rows = board.map((it) => [`${it.rank}`, make("bdi", {}, it.name), badge(it.verdict), points(it) + (it.stale ? " on older tests" : "")]);
  update("board", table(["Rank", "Name", "Verdict", "Score"], rows, "Nobody is on the board yet."));
}

function caseReport(it) {
  const printed = it.detail?.printed ?? {};
  return make("div", {}, make("p", {}, badge(it.verdict), ` ${it.name} ${it.message}`),
    file("Your output", printed.output?.lines.join("\n")), file("Your standard error", printed.stderr?.lines.join("\n")));
}

function report(submission) {
  const counts = Object.entries(submission.counts);
  const judged = counts.reduce((sum, [, count]) => sum + count, 0);
  const heading = submission.verdict
    ? [badge(submission.verdict), ` ${MEANINGS[submission.verdict]} `, make("small", {}, points(submission))]
    : [submission.state === "queued" ? "Waiting in the queue…" : `Judging: ${judged} of ${problem.cases} cases…`];
  return make("div", { className: "card" },
    make("p", {}, make("b", {}, heading)),
    make("p", { className: "groups" }, counts.map(([verdict, count]) => make("span", {}, badge(verdict), ` ${count}`))),
    submission.groups.map((it) => make("p", {}, badge(it.verdict), ` group ${it.name}: ${points(it)}`)),
    file("What the compiler said", submission.message),
    submission.cases.filter((it) => it.sample && it.verdict !== "AC").map(caseReport),
    make("details", {}, make("summary", {}, "Source"), make("pre", {}, submission.source)));
}

// Shows a submission until it has been judged. It waits out a restart of the server.
async function follow(id) {
  followed = id;
  let isFinished = false;
  const look = guarded("trouble", async () => {
    const submission = await api(`submissions/${id}`);
    if (followed !== id) return;
    update("result", report(submission));
    if (submission.state !== "finished") return;
    await showLists();
    isFinished = true;
  });
  await look();
  while (followed === id && !isFinished) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    await look();
  }
}

async function showProblem(name) {
  const next = await api(`problems/${encodeURIComponent(name)}`);
  if (problem) drafts.set(problem.name, part("source").value);
  [problem, followed] = [next, null];
  sessionStorage.problem = name;
  part("source").value = drafts.get(name) ?? "";
  document.title = part("title").textContent = problem.title ?? name;
  part("limits").textContent = `${problem.time_limit_ms / 1000} s, ${Math.round(problem.memory_limit_bytes / 2 ** 20)} MiB`;
  part("statement").textContent = problem.statement ?? "This problem has no statement here.";
  part("samples").replaceChildren(...problem.samples.flatMap((it) => [...file(`Input of ${it.name}`, it.input), ...file("Answer", it.answer)]));
  part("result").replaceChildren();
  for (const button of part("problems").children) button.ariaCurrent = button.value === name;
  await showLists();
  part("problem").hidden = false;
}

async function submit(event) {
  event.preventDefault();
  localStorage.language = part("language").value;
  const { id } = await api("submissions", { problem: problem.name, language: part("language").value, source: part("source").value });
  follow(id);
  await showLists();
}

async function upload() {
  const [chosen] = part("file").files;
  if (!chosen) return;
  part("source").value = await chosen.text();
  const language = languages.find((it) => it.extensions.includes(chosen.name.split(".").pop()));
  if (language) part("language").value = language.name;
  // The same file can then be chosen again after an edit.
  part("file").value = "";
}

async function start() {
  const [me, problems, known] = await Promise.all([api("me"), api("problems"), api("languages")]);
  languages = known;
  part("who").textContent = me.name ? `judge · ${me.name}` : "judge";
  part("language").append(...languages.map((it) => new Option(it.name, it.name, false, it.name === (localStorage.language ?? "cpp"))));
  const open = guarded("trouble", showProblem);
  part("problems").append(...problems.map((it) => make("button", { value: it.name, onclick: () => open(it.name) }, it.name)));
  if (problems.length === 0) throw new Error("This server has no problems.");
  await showProblem((problems.find((it) => it.name === sessionStorage.problem) ?? problems[0]).name);
  setInterval(guarded("trouble", showLists), BOARD_MS);
}

part("form").onsubmit = guarded("refusal", submit);
part("file").onchange = guarded("refusal", upload);
addEventListener("hashchange", () => location.reload());
guarded("trouble", start)();
