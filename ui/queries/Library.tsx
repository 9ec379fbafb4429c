import { type ReactElement, useState } from "react";
import { useRead } from "../api/hooks";
import { Button } from "../controls/Button";
import { Choice } from "../controls/Choice";
import { FailureNote } from "../controls/FailureNote";
import { Input } from "../controls/Input";
import { ListItem } from "../controls/ListItem";
import { age, count, dollars, hasWords } from "../controls/words";
import { ENGINES } from "../sources/kinds";
import { openQuery, openScratch } from "./opening";

export function Library({ selected }: { selected: string | undefined }): ReactElement {
  const [list, setList] = useState<"library" | "history">("library");
  const [search, setSearch] = useState("");
  const queries = useRead("queries", {});
  const history = useRead("history", {}, { enabled: list === "history" });

  const items =
    list === "library"
      ? queries.data?.map(({ name, title, engine, problem }) => ({
          key: name,
          words: title,
          detail: problem ?? `${name} · ${ENGINES[engine ?? "local"]}`,
          open: () => openQuery({ kind: "saved", name }),
        }))
      : history.data?.map(({ name, sql, on, parameters: given, days, rows, usd, ran_at }) => {
          const isMoved = (written: string): boolean => days.some(([own]) => own === written.split(":")[0]);
          const parameters = [...given.filter(([written]) => !isMoved(written)), ...days];
          return {
            key: ran_at,
            words: [name ?? sql, ...parameters.map((pair) => pair.join("="))].join(" "),
            detail: [count(rows, "row"), on, usd > 0 && dollars(usd), age(ran_at)]
              .filter(Boolean)
              .join(" · "),
            open: () => openQuery(name ? { kind: "saved", name } : { kind: "text", sql }, parameters, on),
          };
        });
  const shown = items?.filter(({ words, detail }) => hasWords(`${words} ${detail}`, search));
  return (
    <section className="pane list" aria-label="Library">
      <div className="toolbar">
        <Choice
          label="List"
          value={list}
          onChange={setList}
          options={[
            ["library", "Library"],
            ["history", "History"],
          ]}
        />
        <Input
          className="grow clip"
          label="Search queries"
          placeholder="Search"
          value={search}
          onChange={setSearch}
        />
        <Button aria-pressed={selected === undefined} onClick={openScratch}>
          SQL
        </Button>
      </div>
      <div className="scroll">
        <FailureNote failure={queries.error ?? history.error} />
        {shown?.length === 0 && (
          <p className="empty muted">{search ? "Nothing matches." : "Nothing has been asked yet."}</p>
        )}
        {shown?.map(({ key, words, detail, open }) => (
          <ListItem
            key={key}
            name={words}
            detail={detail}
            title={words}
            isSelected={key === selected}
            onSelect={open}
          />
        ))}
      </div>
    </section>
  );
}
