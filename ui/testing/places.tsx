// What the tests of Queries, Sources and Sync share.
import { screen } from "@testing-library/react";
import axe from "axe-core";
import { afterEach } from "vitest";
import { jobs } from "../api/client";
import { forgetKept } from "../api/kept";

// CodeMirror measures its text, and jsdom has no modal dialog.
Range.prototype.getClientRects ??= () => [];
Range.prototype.getBoundingClientRect ??= () => new DOMRect();
HTMLDialogElement.prototype.showModal ??= function () {
  this.open = true;
};

afterEach(() => {
  forgetKept("");
  jobs.set([]);
});

export function price(usd, headline = `$${usd.toFixed(2)}`) {
  return { bytes: 1, usd, needs_approval: usd > 1, consent_usd: usd, headline, advice: "" };
}

export function source(name, kind, rest = {}) {
  const state = { tested_at: null, problem: null, fetched_at: null };
  return { name, kind, url: "https://example.com", project: "payer", trusted: true, ...state, ...rest };
}

/** A promise that the test settles when it likes. */
export function later() {
  const ends = {};
  const promise = new Promise((resolve, reject) => Object.assign(ends, { resolve, reject }));
  return { promise, ...ends };
}

export function button(name) {
  return screen.findByRole("button", { name }, { timeout: 5000 });
}

export function text(words) {
  return screen.findByText(words, {}, { timeout: 5000 });
}

/** Without the rules that need drawn text or the whole window. */
export async function accessibilityFaults() {
  const unmeasurable = ["color-contrast", "label-content-name-mismatch", "region"];
  const rules = Object.fromEntries(unmeasurable.map((rule) => [rule, { enabled: false }]));
  const { violations } = await axe.run(document.body, { rules });
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}
