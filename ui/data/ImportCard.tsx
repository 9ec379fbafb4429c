import type { ReactElement } from "react";
import { useAction } from "../api/hooks";
import { useKept } from "../api/kept";
import { useShared } from "../api/shared";
import { Button } from "../controls/Button";
import { FailureNote } from "../controls/FailureNote";
import { Field } from "../controls/Field";
import { Listing } from "../controls/Listing";
import { capitalised } from "../controls/words";
import { details, importPaths, lastImport, pickAndImport, pickTable } from "./importing";

const DETAILS = ["label", "commit", "branch", "job"] as const;
const MAX_FAILURES = 20;

export function ImportCard(): ReactElement {
  const given = useShared(details);
  const [address, setAddress] = useKept("data/address", "");
  const { report, failure } = useShared(lastImport);
  const undo = useAction("undo", () => lastImport.set({}));
  return (
    <section className="card" aria-label="Import">
      <div className="card-head wrapping">
        <h2>Import</h2>
        <span className="muted clip grow">
          <span className="optional">or drop files anywhere</span>
        </span>
        <Button onClick={() => void pickAndImport(false)}>Import files…</Button>
        <Button onClick={() => void pickAndImport(true)}>Import a folder…</Button>
        <Button onClick={() => void pickTable()}>Preview a table…</Button>
      </div>
      <div className="card-body">
        <div className="row" title="They mark the next import, and are then cleared">
          {DETAILS.map((name) => (
            <Field
              key={name}
              label={capitalised(name)}
              placeholder="optional"
              size={7}
              value={given[name]}
              onChange={(value) => details.set({ ...given, [name]: value })}
            />
          ))}
        </div>
        <div className="row">
          <Field
            label="Address"
            size={40}
            placeholder="https://…/data.js, or a Go server's /debug/pprof/profile"
            value={address}
            onChange={(value) => setAddress(value.trim())}
          />
          <Button disabled={!/^https?:\/\/./.test(address)} onClick={() => void importPaths([address])}>
            Download
          </Button>
        </div>
        <FailureNote failure={failure} />
        {report && (
          <>
            <div className="row">
              <p className="grow" role="status">
                {report.summary}
              </p>
              {report.change && (
                <Button disabled={undo.isPending} onClick={() => undo.mutate({ id: report.change })}>
                  Undo this import
                </Button>
              )}
            </div>
            <FailureNote failure={undo.error} />
            {report.broken.slice(0, MAX_FAILURES).map((broken) => (
              <FailureNote key={broken.message} failure={broken} />
            ))}
            <Listing
              title="More that could not be read"
              lines={report.broken.slice(MAX_FAILURES).map(({ message }) => message)}
            />
            <Listing title="Warnings" lines={report.warnings} open />
            <Listing title="Skipped" lines={report.skipped} />
          </>
        )}
      </div>
    </section>
  );
}
