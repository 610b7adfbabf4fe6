// Corrects, withdraws or adds one fact, renames an entity, or takes such a correction back.

import { h } from "./dom.js";
import { askWithDryRun } from "./dry-run.js";
import { period } from "./format.js";
import { changesOf, valuesOf } from "./forms.js";
import { action, alert, badge, field } from "./parts.js";

const DATE = "2021, 2021-03 or 2021-03-09";

const input = (label, name, value, more) => field(label, h("input", { name, value, dir: "auto", ...more }));
const dates = (fact = {}) => [
  input("From", "valid_at", fact.valid_at, { placeholder: DATE }),
  input("Until", "invalid_at", fact.invalid_at, { placeholder: DATE }),
];

const drawEffects = ({ removed = [], added = [] }) =>
  [["no longer", "bad", removed], ["now", "good", added]].map(([label, tone, facts]) =>
    facts.map((fact) => h("p", {},
      badge(label, tone), " ", h("bdi", {}, fact.fact), " ", h("span.when", {}, period(fact)))));

/** `read` turns the route's answer into a correction's `{ summary, removed, added }`. */
async function previewOf(page, method, steps, values = {}, read = (answer) => answer) {
  const body = Object.fromEntries(Object.entries(values).filter(([, value]) => value));
  const send = async (dry_run) => read(await page.api[method](steps, { ...body, dry_run }));
  const outcome = await send(true);
  return {
    content: [h("h3", {}, "If you confirm"), h("p.title", { dir: "auto" }, outcome.summary), drawEffects(outcome)],
    apply: async () => (await send(false)).summary,
  };
}

function previewOfChanges(page, steps, form, read) {
  const changes = changesOf(form);
  if (!Object.keys(changes).length) return { content: alert("Nothing is changed yet.", "info") };
  if (Object.values(changes).includes("")) {
    return { content: alert("A field cannot be emptied. Withdraw the fact, and add it without that.", "warn") };
  }
  return previewOf(page, "patch", steps, changes, read);
}

export const factActions = (page, fact) => !fact.withdrawn && h("div.actions", {},
  action(page, "Correct…", () => correctFact(page, fact), "quiet"),
  action(page, "Withdraw…", () => withdrawFact(page, fact), "quiet"));

const withdrawFact = (page, fact) => askWithDryRun(page, {
  title: "Withdraw this fact?",
  about: "It was never true. Its episodes and their other facts stay, and what it had ended holds again.",
  preview: () => previewOf(page, "post", ["facts", fact.id, "withdraw"]),
  confirm: "Withdraw",
});

const correctFact = (page, fact) => askWithDryRun(page, {
  title: "Correct this fact",
  about: fact.fact,
  controls: [
    input("Target", "target", fact.target_name ?? fact.literal, { required: true }),
    input("Value", "value", fact.value),
    ...dates(fact),
    h("label.choice", {}, h("input", { type: "checkbox", name: "ended" }), "It has ended, as of now"),
  ],
  preview: (form) => previewOfChanges(page, ["facts", fact.id], form),
  confirm: "Correct",
});

export const addFact = (page, entity) => askWithDryRun(page, {
  title: "Add a fact",
  about: `About ${entity.name}.`,
  controls: [
    input("Relation", "relation", null, { required: true, placeholder: "lives in" }),
    input("Target", "target", null, { required: true, placeholder: "A name, or any text" }),
    input("Value", "value"),
    ...dates(),
  ],
  preview: (form) => previewOf(page, "post", ["facts"], { source: entity.id, ...valuesOf(form) }),
  confirm: "Add",
});

export const renameEntity = (page, entity) => askWithDryRun(page, {
  title: "Rename or retype",
  about: "The old name will still find it.",
  controls: [
    input("Name", "name", entity.name, { required: true }),
    input("Type", "type", entity.type, { required: true }),
  ],
  preview: (form) => previewOfChanges(page, ["entities", entity.id], form, ({ before, after }) =>
    ({ summary: `${before.name} (${before.type}) becomes ${after.name} (${after.type})` })),
  confirm: "Save",
});

export const undoCorrection = (page, correction) => askWithDryRun(page, {
  title: "Undo this correction?",
  preview: async () => ({
    content: h("p.title", { dir: "auto" }, correction.summary),
    async apply() {
      await page.api.post(["corrections", correction.id, "undo"]);
      return "Undone.";
    },
  }),
  confirm: "Undo it",
});
