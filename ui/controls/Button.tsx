import type { LucideIcon } from "lucide-react";
import type { ButtonHTMLAttributes, ReactElement } from "react";

type Plain = ButtonHTMLAttributes<HTMLButtonElement>;

export function Button({ primary, ...rest }: Plain & { primary?: boolean }): ReactElement {
  return <button type="button" className={primary ? "button primary" : "button"} {...rest} />;
}

export function IconButton({
  icon: Icon,
  label,
  ...rest
}: Plain & { icon: LucideIcon; label: string }): ReactElement {
  return (
    <button type="button" className="icon-button" aria-label={label} title={label} {...rest}>
      <Icon size={14} aria-hidden />
    </button>
  );
}
