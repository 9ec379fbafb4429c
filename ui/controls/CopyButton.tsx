import { useMutation } from "@tanstack/react-query";
import { ClipboardCopy } from "lucide-react";
import type { ReactElement } from "react";
import { Button, IconButton } from "./Button";

const SAID_FOR_MS = 3000;

type Props = { text: () => Promise<string>; asIcon?: boolean; children: string };

export function CopyButton({ text, asIcon, children }: Props): ReactElement {
  const copying = useMutation({
    mutationFn: (written: Promise<void>) => written,
    onSuccess: () => void setTimeout(() => copying.reset(), SAID_FOR_MS),
  });
  // The clipboard may be written only during the click, so it is given the promise of the text.
  const copy = (): void => {
    const content = text().then((text) => new Blob([text], { type: "text/plain" }));
    copying.mutate(navigator.clipboard.write([new ClipboardItem({ "text/plain": content })]));
  };
  return (
    <>
      <span role="status" className={copying.error ? "clip worse" : "muted"}>
        {copying.isSuccess ? "Copied" : copying.error?.message}
      </span>
      {asIcon ? (
        <IconButton icon={ClipboardCopy} label={children} onClick={copy} />
      ) : (
        <Button onClick={copy}>{children}</Button>
      )}
    </>
  );
}
