import type { ReactElement, ReactNode } from "react";

type Props = {
  name: ReactNode;
  detail: ReactNode;
  /** The tooltip. */
  title?: string;
  className?: string;
  isSelected: boolean;
  onSelect: () => void;
  /** What stands to the right of the two lines. */
  children?: ReactNode;
};

export function ListItem({
  name,
  detail,
  title,
  className,
  isSelected,
  onSelect,
  children,
}: Props): ReactElement {
  return (
    <button
      type="button"
      className={className ? `list-item ${className}` : "list-item"}
      title={title}
      aria-current={isSelected}
      onClick={onSelect}
    >
      <span className="two-lines">
        <span className="clip">{name}</span>
        <small className="clip">{detail}</small>
      </span>
      {children}
    </button>
  );
}
