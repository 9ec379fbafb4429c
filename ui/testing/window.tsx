import { screen, within } from "@testing-library/react";
import userEvent from "@testing-library/user-event";
import { App } from "../shell/App";
import { forgetItem, go, PLACES } from "../shell/route";
import { backend, show } from "./backend";
import { inbox } from "./records";

const none = () => [];

/** The whole window at `route`, on an empty workspace but for what `operations` answer. */
export function openWindow(route, operations) {
  const lists = ["investigations", "runs", "changes", "cached_results", "mirrored", "suites", "rules"];
  const rust = backend({
    ...Object.fromEntries(lists.map((name) => [name, none])),
    inbox: () => inbox(),
    first_series: () => ({ entries: [], unlisted: 0 }),
    history_remote: () => null,
    ...operations,
  });
  PLACES.forEach(forgetItem);
  go(route);
  show(<App />);
  return rust;
}

export async function press(name) {
  await userEvent.click(await screen.findByRole("button", { name }));
}

export async function typeIn(label, text) {
  await userEvent.type(await screen.findByLabelText(label, { selector: "input" }), text);
}

export function fieldValue(label) {
  return screen.getByLabelText(label, { selector: "input, select" }).value;
}

export async function visit(place) {
  const sidebar = within(screen.getByRole("navigation", { name: "Places" }));
  await userEvent.click(sidebar.getByRole("button", { name: new RegExp(`^${place}`) }));
}
