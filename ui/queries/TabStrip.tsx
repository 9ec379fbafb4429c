import { Plus, Undo2, X } from "lucide-react";
import { type ReactElement, useEffect, useRef } from "react";
import { useLasting } from "../api/lasting";
import { useShared } from "../api/shared";
import { IconButton } from "../controls/Button";
import { closeTab, isUnsaved, keyOf, nameOf, openBlank, reopenTab, showTab, type Tab, tabs } from "./opening";

/** Typed SQL goes by its title, or else by the first table that it reads. */
function titleOf(tab: Tab): string {
  const sql = tab.question.kind === "text" ? tab.question.sql : "";
  const table = /\bfrom\s+[`"]?([\w.-]+)/i.exec(sql)?.[1]?.split(".").at(-1);
  return nameOf(tab) ?? /^--\s*title:\s*(\S.*)$/im.exec(sql)?.[1] ?? (table ? `SQL on ${table}` : "SQL");
}

export function TabStrip(): ReactElement {
  const { open, shown, closed } = useShared(tabs);
  const titles = open.map(titleOf);
  const last = closed.at(-1);
  return (
    <nav className="toolbar query-tabs" aria-label="Open queries">
      <ul>
        {open.map((tab, at) => {
          const namesakes = titles.slice(0, at).filter((own) => own === titles[at]).length;
          const title = namesakes > 0 ? `${titles[at]} (${namesakes + 1})` : (titles[at] ?? "");
          return <QueryTab key={tab.id} tab={tab} title={title} isShown={tab.id === shown} />;
        })}
      </ul>
      <IconButton icon={Plus} label="New query" onClick={openBlank} />
      <span className="grow" />
      {last && <IconButton icon={Undo2} label={`Reopen ${titleOf(last)}`} onClick={reopenTab} />}
    </nav>
  );
}

function QueryTab({ tab, title, isShown }: { tab: Tab; title: string; isShown: boolean }): ReactElement {
  const { isPending, error } = useLasting(keyOf(tab));
  const item = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (isShown) item.current?.scrollIntoView({ inline: "nearest", block: "nearest" });
  }, [isShown]);
  const hasFailed = error !== undefined && error.kind !== "cancelled";
  const state = isPending ? "running" : hasFailed ? "failed" : isUnsaved(tab) && tab.edits ? "edited" : "";
  return (
    <li ref={item} className={`${isShown ? "shown" : ""} ${tab.isGlance ? "glance" : ""}`}>
      <button type="button" title={title} aria-current={isShown} onClick={() => showTab(tab.id)}>
        <span className="clip">
          <bdi>{title}</bdi>
        </span>{" "}
        {state && <small className={hasFailed ? "worse" : "muted"}>{state}</small>}
      </button>
      <IconButton icon={X} label={`Close ${title}`} onClick={() => closeTab(tab.id)} />
    </li>
  );
}
