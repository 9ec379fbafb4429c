// What the list of events shows, given the inbox and the filters.
import type { Event, EventSection, Inbox, ListedFinding, Signal } from "../api/types";
import { count, day, hasWords, minute, tagged } from "../controls/words";
import { isClosed, stateWords } from "./triage";

/** An event with its findings, worst first. */
export type ListedEvent = { event: Event; findings: ListedFinding[] };

export type Filters = {
  state: "open" | "closed" | "all";
  signal: Signal | "all";
  owner?: string;
  search: string;
};

export type InboxRow =
  | { key: string; section: EventSection; heading: string; isFolded: boolean | undefined }
  | { key: string; event: Event };

/** Those with a function start folded, and their heading has their count. */
const SECTIONS: [EventSection, string | ((events: number) => string)][] = [
  ["attention", "Needs a look"],
  ["machine", "Probably the machines"],
  ["unconfirmed", (events) => `${events.toLocaleString("en")} not yet confirmed`],
  ["improvement", (events) => count(events, "improvement")],
  ["over", (events) => `${events.toLocaleString("en")} over or retired`],
];

export function listedEvents({ events, findings }: Inbox): ListedEvent[] {
  const byId = new Map(findings.map((listed) => [listed.finding.id, listed]));
  return events.map((event) => ({ event, findings: event.findings.flatMap((id) => byId.get(id) ?? []) }));
}

export function needsALook({ section, triage }: Event): boolean {
  return section === "attention" && !isClosed(triage);
}

/** `item` is the id of an event or of one of its findings. */
export function eventOf(all: ListedEvent[], item: string | undefined): ListedEvent | undefined {
  if (item === undefined) return undefined;
  return all.find(({ event }) => event.id === item) ?? all.find(({ event }) => event.findings.includes(item));
}

const texts = new WeakMap<ListedEvent, string>();

/** All that its row and its page show. */
export function searchText(listed: ListedEvent): string {
  const known = texts.get(listed);
  if (known !== undefined) return known;
  const { event, findings } = listed;
  const ofEither = [event, ...findings.map(({ finding }) => finding)].flatMap((own) => [
    [own.id, own.title, own.summary, own.next_step, own.at.commit, day(own.at.time), minute(own.at.time)],
    [stateWords(own.triage), own.triage_note, own.triage_link, own.evidence.map(({ detail }) => detail)],
  ]);
  const ofFindings = findings.map(({ finding: own }) => [
    [own.subject, own.signal, own.metric, own.verdict, own.delta_text, own.levels_text, own.compared],
    [own.change, own.severity, tagged(own.tags), own.at.range?.from, own.at.range?.to],
    own.commit_details.map(({ subject, author }) => [subject, author]),
  ]);
  const text = [
    [event.heading, event.subtitle, event.size_text, event.cause_text, event.owners],
    event.commits.map(({ commit, subject, author, reasons }) => [
      commit,
      subject,
      author,
      reasons.map(({ text }) => text),
    ]),
    ofEither,
    ofFindings,
  ]
    .flat(4)
    .join("\n");
  texts.set(listed, text);
  return text;
}

/** A day such as "18 May" is one term, or 18 would be found in any number. */
const DAY = /\b\d{1,2} (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\b/gi;

export function isFound(listed: ListedEvent, search: string): boolean {
  if (search.trim() === "") return true;
  const text = searchText(listed);
  const days = search.match(DAY) ?? [];
  return days.every((own) => new RegExp(`\\b${own}`, "i").test(text)) && hasWords(text, search);
}

export function filtered(all: ListedEvent[], { state, signal, owner, search }: Filters): ListedEvent[] {
  return all.filter(
    (listed) =>
      (state === "all" || isClosed(listed.event.triage) === (state === "closed")) &&
      (signal === "all" || listed.findings.some(({ finding }) => finding.signal === signal)) &&
      (!owner || listed.event.owners.includes(owner)) &&
      isFound(listed, search),
  );
}

export function inboxRows(shown: ListedEvent[], isOpen: (section: EventSection) => boolean): InboxRow[] {
  return SECTIONS.flatMap(([section, words]): InboxRow[] => {
    const events = shown.map(({ event }) => event).filter((event) => event.section === section);
    if (events.length === 0) return [];
    const [heading, isFolded] =
      typeof words === "string" ? [words, undefined] : [words(events.length), !isOpen(section)];
    return [
      { key: section, section, heading, isFolded },
      ...(isFolded ? [] : events.map((event) => ({ key: event.id, event }))),
    ];
  });
}

export function visibleEvents(rows: InboxRow[]): Event[] {
  return rows.flatMap((row) => ("event" in row ? [row.event] : []));
}

/** The next or the previous row, also from an event that a decision has just taken out of the list. */
export function neighbour(
  all: ListedEvent[],
  rows: InboxRow[],
  selected: string | undefined,
  step: 1 | -1,
): string | undefined {
  const visible = new Set(visibleEvents(rows).map(({ id }) => id));
  const ids = all.map(({ event }) => event.id);
  if (step < 0) ids.reverse();
  return ids.slice(ids.indexOf(selected ?? "") + 1).find((id) => visible.has(id));
}
