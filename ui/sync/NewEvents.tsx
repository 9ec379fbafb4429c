import "./sync.css";
import { X } from "lucide-react";
import type { ReactElement } from "react";
import { useShared } from "../api/shared";
import { Button, IconButton } from "../controls/Button";
import { count } from "../controls/words";
import { go } from "../shell/route";
import { news } from "./syncing";

/** It stays until it is answered, since a sync may end while nobody looks. */
export function NewEvents(): ReactElement | null {
  const events = useShared(news);
  const [first] = events;
  if (!first) return null;
  const show = (): void => {
    news.set([]);
    go({ place: "findings", item: first.id });
  };
  return (
    <div className="card new-events" role="status">
      <div className="grow">
        <strong>{count(events.length, "new event")}</strong>
        <p>
          {first.heading} <span className="worse">{first.size_text}</span>
        </p>
      </div>
      <Button primary onClick={show}>
        Show it
      </Button>
      <IconButton icon={X} label="Dismiss the notice" onClick={() => news.set([])} />
    </div>
  );
}
