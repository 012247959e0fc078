// The review page. Values reach it only as text nodes, and only the groups that are scrolled to are drawn.
"use strict";

const GROUPS_A_STEP = 40;
const MEMBERS_A_STEP = 50;
// Finding differences takes the product of two lengths.
const LONGEST_COMPARED = 200;

const byId = (id) => document.getElementById(id);
const content = JSON.parse(byId("content").textContent);
const shownAs = new Map(content.shown);
const asMember = (isTicked) => ([value, count, score]) => ({ value, count, score, isTicked });
const groups = content.groups.map(([members, suggestions]) => ({
  name: members[0][0],
  members: [...members.map(asMember(true)), ...suggestions.map(asMember(false))],
}));
let found = groups;
let hasUnsavedChanges = false;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const characters = (value) => [...(shownAs.get(value) ?? value).replace(/^ +| +$|  +/g, (run) => "␣".repeat(run.length))];
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const validOf = (group, member) => (member.isTicked ? group.name.trim() || group.members[0].value : member.value);

// The nodes of `value`, with a mark on what `name` lacks and an empty one where it has more. Case is not marked.
function withDifferences(value, name) {
  const ours = characters(value);
  const theirs = characters(name);
  if (Math.max(ours.length, theirs.length) > LONGEST_COMPARED) return [ours.join("")];
  const isSame = (i, j) => ours[i].toLowerCase() === theirs[j].toLowerCase();
  const common = Array.from({ length: ours.length + 1 }, () => new Uint8Array(theirs.length + 1));
  for (let i = ours.length - 1; i >= 0; i--) {
    for (let j = theirs.length - 1; j >= 0; j--) {
      common[i][j] = isSame(i, j) ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  const pieces = [];
  const add = (text, differs) => {
    if (pieces.at(-1)?.differs === differs) pieces.at(-1).text += text;
    else pieces.push({ text, differs });
  };
  for (let i = 0, j = 0; i < ours.length || j < theirs.length; ) {
    if (i < ours.length && j < theirs.length && isSame(i, j)) {
      add(ours[i++], false);
      j++;
    } else if (i < ours.length && (j === theirs.length || common[i + 1][j] >= common[i][j + 1])) {
      add(ours[i++], true);
    } else {
      add("", true);
      j++;
    }
  }
  return pieces.map(({ text, differs }) => (differs ? element("mark", { textContent: text }) : text));
}

function drawMember(group, member) {
  const box = element("input", { type: "checkbox", checked: member.isTicked });
  box.onchange = () => {
    member.isTicked = box.checked;
    noteChange();
  };
  return element(
    "label",
    {},
    box,
    element("bdi", {}, ...withDifferences(member.value, group.members[0].value)),
    element("span", { className: "number" }, counted(member.count, "row")),
    element("span", { className: "number", title: "score" }, member.score.toFixed(3)),
  );
}

function drawGroup(group) {
  const name = element("input", { className: "name", value: group.name, dir: "auto", ariaLabel: "Name of the group" });
  name.placeholder = group.members[0].value;
  name.oninput = () => {
    group.name = name.value;
    noteChange();
  };
  const members = element("div", {});
  const more = element("button", { className: "more" }, "Show more spellings");
  more.onclick = () => {
    const next = group.members.slice(members.children.length, members.children.length + MEMBERS_A_STEP);
    members.append(...next.map((member) => drawMember(group, member)));
    more.hidden = members.children.length === group.members.length;
  };
  more.onclick();
  const size = element("small", {}, counted(group.members.length, "spelling"));
  return element("section", {}, element("header", {}, name, size), members, more);
}

function drawMoreGroups() {
  const list = byId("groups");
  list.append(...found.slice(list.children.length, list.children.length + GROUPS_A_STEP).map(drawGroup));
  byId("more").hidden = list.children.length === found.length;
}

function showStatus() {
  let changing = 0;
  for (const group of groups) changing += group.members.filter((one) => validOf(group, one) !== one.value).length;
  byId("status").textContent = `${counted(found.length, "group")}; ${counted(changing, "value")} to change`;
}

function noteChange() {
  hasUnsavedChanges = true;
  showStatus();
}

function search() {
  const wanted = folded(byId("search").value.trim());
  const holdsWanted = (group) => {
    group.searched ??= folded(group.members.map((member) => member.value).join("\n"));
    return group.searched.includes(wanted) || folded(group.name).includes(wanted);
  };
  found = wanted ? groups.filter(holdsWanted) : groups;
  byId("groups").replaceChildren();
  drawMoreGroups();
  showStatus();
}

function table() {
  const formula = new RegExp(`^${content.formulaStart}`);
  const cell = (text) => `"${formula.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;
  const line = (value, valid, count, score) => `${cell(value)},${cell(valid)},${count},${score}\r\n`;
  const grouped = groups.flatMap((group) =>
    group.members.map((one) => line(one.value, validOf(group, one), one.count, one.isTicked ? one.score : 1)),
  );
  const alone = content.alone.map(([value, count, score]) => line(value, value, count, score));
  // The mark tells a spreadsheet that it is UTF-8.
  return ["\ufeffvalue,valid,count,score\r\n", ...grouped, ...alone].join("");
}

function download() {
  const href = URL.createObjectURL(new Blob([table()], { type: "text/csv" }));
  element("a", { href, download: "spellings.csv" }).click();
  hasUnsavedChanges = false;
}

function moveFocus(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    const stops = [...document.querySelectorAll("input")];
    stops[stops.indexOf(event.target) + step]?.focus();
    event.preventDefault();
  } else if (event.key === "/" && !event.target.matches("input:not([type=checkbox])")) {
    byId("search").focus();
    event.preventDefault();
  }
}

byId("search").oninput = search;
byId("download").onclick = download;
byId("more").onclick = drawMoreGroups;
document.onkeydown = moveFocus;
window.onbeforeunload = (event) => {
  if (hasUnsavedChanges) event.preventDefault();
};
new IntersectionObserver(([more]) => more.isIntersecting && drawMoreGroups(), { rootMargin: "600px" }).observe(byId("more"));
search();
