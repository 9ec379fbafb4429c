import type { ReactElement } from "react";
import { Button } from "../controls/Button";
import { Empty } from "../controls/Empty";
import { go } from "../shell/route";

export function SourcesPlace(): ReactElement {
  return (
    <Empty
      title="No sources"
      actions={
        <Button primary onClick={() => go({ place: "data" })}>
          Import files
        </Button>
      }
    >
      Driftbook reads files, and connects to no service.
    </Empty>
  );
}
