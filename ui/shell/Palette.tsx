import { useMutation } from "@tanstack/react-query";
import { Command } from "cmdk";
import { type ReactElement, useEffect, useRef, useState } from "react";
import { useAction, useRead, useStatus } from "../api/hooks";
import type { Failure } from "../api/types";
import { FailureNote } from "../controls/FailureNote";
import { capitalised, fileName, hasWords } from "../controls/words";
import { pickAndImport } from "../data/importing";
import { openDraft } from "../investigations/drafts";
import { exportAndShow, pickAndUnpack } from "../investigations/files";
import { openQuery } from "../queries/opening";
import { syncWhatIsFree } from "../sync/syncing";
import { askForReview, forgetItem, go, PLACES, type Route, route } from "./route";
import { switchTo } from "./Workspaces";

type Entry = { key: string; words: string; detail?: string; act: () => void };

const MAX_IN_GROUP = 8;
const EXPORTS = [
  ["md", "Export as Markdown…"],
  ["html", "Export as HTML…"],
  ["driftbook", "Export as a bundle, packed with its results…"],
] as const;

export function Palette({ onClose }: { onClose: () => void }): ReactElement {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    dialog.current?.showModal();
    dialog.current?.querySelector("input")?.focus();
  }, []);
  const [search, setSearch] = useState("");
  const show = (route: Route): void => {
    go(route);
    onClose();
  };
  const closing = (act: () => Promise<void>) => (): void => {
    onClose();
    void act();
  };
  const importing = (folders: boolean): (() => void) => closing(() => pickAndImport(folders));
  const switching = useMutation<void, Failure, string | null>({ mutationFn: switchTo, onSuccess: onClose });
  const here = useStatus().data?.path;
  const workspaces = useRead("workspaces", {}).data?.filter((path) => path !== here) ?? [];
  const { place, item = "" } = route.get();
  const draft = place === "investigations" && openDraft(item);
  const create = useAction("new_investigation", ({ name }) => show({ place: "investigations", item: name }));
  const demo = useAction("demo", () => show({ place: "findings" }));
  const scan = useAction("scan", () => {
    forgetItem("findings");
    onClose();
  });
  const queries = useRead("queries", {}).data ?? [];
  const { events = [], findings = [] } = useRead("inbox", {}).data ?? {};
  const investigations = useRead("investigations", { search: "" }).data ?? [];

  const groups: Record<string, Entry[]> = {
    Places: PLACES.map((place) => ({
      key: place,
      words: `Go to ${capitalised(place)}`,
      act: () => show({ place }),
    })),
    Commands: [
      { key: "new", words: "New investigation", act: () => create.mutate({ title: null, findings: [] }) },
      {
        key: "review",
        words: "Review a PR…",
        act: () => {
          onClose();
          askForReview();
        },
      },
      { key: "files", words: "Import files…", act: importing(false) },
      { key: "folder", words: "Import a folder…", act: importing(true) },
      {
        key: "scan",
        words: "Scan the history",
        act: () => scan.mutate({ request: { tags: {}, base_tags: {} } }),
      },
      {
        key: "sync",
        words: "Sync what is free",
        act: () => {
          syncWhatIsFree();
          show({ place: "sync" });
        },
      },
      { key: "demo", words: "Load the simulated demo", act: () => demo.mutate({}) },
    ],
    "This investigation": draft
      ? EXPORTS.map(([key, words]) => ({
          key,
          words,
          detail: `${item}.md`,
          act: closing(() => exportAndShow(item, draft, key)),
        }))
      : [],
    Open: [
      { key: "bundle", words: "Open a bundle…", act: closing(pickAndUnpack) },
      { key: "workspace", words: "Switch workspace…", act: () => switching.mutate(null) },
      ...workspaces.map((path) => ({
        key: path,
        words: `Switch workspace to ${fileName(path)}`,
        act: () => switching.mutate(path),
      })),
    ],
    Investigations: investigations.map(({ name, title }) => ({
      key: name,
      words: title,
      detail: `${name}.md`,
      act: () => show({ place: "investigations", item: name }),
    })),
    Queries: queries.map(({ name, title }) => ({
      key: name,
      words: title,
      detail: name,
      act: () => {
        openQuery({ kind: "saved", name });
        onClose();
      },
    })),
    Events: events.map(({ id, heading, size_text }) => ({
      key: id,
      words: heading,
      detail: size_text,
      act: () => show({ place: "findings", item: id }),
    })),
    Findings: findings.map(({ finding }) => ({
      key: finding.id,
      words: finding.subject,
      detail: `${finding.metric} ${finding.delta_text}`,
      act: () => show({ place: "findings", item: finding.id }),
    })),
  };
  const fits = ({ words, detail = "", key }: Entry): boolean => hasWords(`${words} ${detail} ${key}`, search);

  return (
    <dialog
      ref={dialog}
      className="palette"
      onClose={onClose}
      onPointerDown={(event) => event.target === dialog.current && onClose()}
    >
      <Command label="Find anything" shouldFilter={false} vimBindings={false}>
        <Command.Input
          value={search}
          onValueChange={setSearch}
          placeholder="Find a command, query, event or investigation"
        />
        <FailureNote failure={create.error ?? demo.error ?? scan.error ?? switching.error} />
        <Command.List>
          <Command.Empty>Nothing matches.</Command.Empty>
          {Object.entries(groups).map(([heading, entries]) => {
            const shown = entries.filter(fits).slice(0, MAX_IN_GROUP);
            return (
              shown.length > 0 && (
                <Command.Group key={heading} heading={heading}>
                  {shown.map(({ key, words, detail, act }) => (
                    <Command.Item key={key} value={`${heading} ${key}`} onSelect={act}>
                      <span className="clip grow">{words}</span>
                      <span className="muted">{detail}</span>
                    </Command.Item>
                  ))}
                </Command.Group>
              )
            );
          })}
        </Command.List>
      </Command>
    </dialog>
  );
}
