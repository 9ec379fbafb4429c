import { autocompletion, closeBrackets } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { PostgreSQL, sql } from "@codemirror/lang-sql";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { Compartment, EditorState } from "@codemirror/state";
import { EditorView, keymap, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { type ReactElement, useEffect, useRef } from "react";
import { useRead } from "../api/hooks";
import { changedRange } from "./changedRange";
import { completing } from "./completion";

/** Something to underline. The position counts code points, as Rust does. */
export type Mark = { position: number | null; message: string; isMild?: boolean };

type Props = {
  label: string;
  value: string;
  marks: Mark[];
  /** Without it, the text cannot be edited. */
  onChange?: (value: string) => void;
  onRun: (movesOn: boolean) => void;
  /** When it first shows. */
  takesFocus?: boolean;
  /** More to complete than the store's views: each name, with its columns. */
  tables?: Record<string, string[]>;
};

const colours = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--accent)" },
  { tag: [tags.string, tags.number, tags.bool, tags.null], color: "var(--literal)" },
  { tag: tags.comment, color: "var(--muted)" },
]);
const language = new Compartment();

export function SqlEditor(props: Props): ReactElement {
  const { label, value, marks } = props;
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  const latest = useRef(props);
  latest.current = props;
  const views = useRead("views", {}).data;

  useEffect(() => {
    const run = (movesOn: boolean) => (): boolean => {
      latest.current.onRun(movesOn);
      return true;
    };
    const view = new EditorView({
      parent: parent.current ?? undefined,
      state: EditorState.create({
        doc: latest.current.value,
        extensions: [
          EditorView.cspNonce.of(document.getElementById("first-style")?.nonce ?? ""),
          keymap.of([
            { key: "Mod-Enter", run: run(false) },
            { key: "Shift-Enter", run: run(true) },
            ...defaultKeymap,
            ...historyKeymap,
          ]),
          history(),
          EditorState.readOnly.of(!latest.current.onChange),
          closeBrackets(),
          autocompletion({ selectOnOpen: false, icons: false }),
          language.of(sql({ dialect: PostgreSQL })),
          syntaxHighlighting(colours),
          placeholder("SELECT … Ctrl+Enter runs it"),
          EditorView.lineWrapping,
          EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
          EditorView.updateListener.of((update) => {
            const text = update.docChanged ? update.state.doc.toString() : latest.current.value;
            if (text !== latest.current.value) latest.current.onChange?.(text);
          }),
        ],
      }),
    });
    editor.current = view;
    if (latest.current.takesFocus) {
      view.dispatch({ selection: { anchor: view.state.doc.length } });
      view.focus();
    }
    return () => view.destroy();
  }, [label]);

  useEffect(() => {
    const view = editor.current;
    if (view && !view.state.doc.eq(view.state.toText(value)))
      view.dispatch({
        changes: changedRange(view.state.doc.toString(), view.state.toText(value).toString()),
      });
  }, [value]);

  const schemaKey = JSON.stringify({
    ...Object.fromEntries(
      (views ?? []).map(({ name, columns }) => [name, columns.map(([column]) => column)]),
    ),
    ...props.tables,
  });
  useEffect(() => {
    editor.current?.dispatch({ effects: language.reconfigure(completing(JSON.parse(schemaKey))) });
  }, [schemaKey]);

  const marksKey = JSON.stringify(marks);
  useEffect(() => {
    const view = editor.current;
    if (!view) return;
    const letters = [...view.state.doc.toString()];
    const diagnostics = (JSON.parse(marksKey) as Mark[]).flatMap(({ position, message, isMild }) => {
      if (position === null) return [];
      const from = letters.slice(0, position).join("").length;
      return [
        {
          from,
          to: view.state.wordAt(from)?.to ?? from,
          severity: isMild ? ("warning" as const) : ("error" as const),
          message,
        },
      ];
    });
    view.dispatch(setDiagnostics(view.state, diagnostics));
  }, [marksKey]);

  return <div className="sql-editor" ref={parent} />;
}
