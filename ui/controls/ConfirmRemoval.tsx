import type { ReactElement, ReactNode } from "react";
import { Button } from "./Button";

type Props = {
  /** The words of the button that removes. */
  verb?: string;
  disabled: boolean;
  onKeep: () => void;
  onRemove: () => void;
  children: ReactNode;
};

export function ConfirmRemoval({
  verb = "Remove",
  disabled,
  onKeep,
  onRemove,
  children,
}: Props): ReactElement {
  return (
    <div className="caution row" role="alert">
      <span className="grow">{children}</span>
      <Button onClick={onKeep}>Keep</Button>
      <Button primary disabled={disabled} onClick={onRemove}>
        {verb}
      </Button>
    </div>
  );
}
