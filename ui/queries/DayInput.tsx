import { CalendarDays, ChevronLeft, ChevronRight } from "lucide-react";
import { type KeyboardEvent, type ReactElement, useEffect, useRef, useState } from "react";
import { useRead, useStatus } from "../api/hooks";
import { IconButton } from "../controls/Button";
import { Input } from "../controls/Input";
import { day } from "../controls/words";

const DAY_MS = 86_400_000;
const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -7, ArrowDown: 7 };
const WEEKDAYS = ["Mo", "Tu", "We", "Th", "Fr", "Sa", "Su"];

function plus(from: string, days: number): string {
  return new Date(Date.parse(from) + days * DAY_MS).toISOString().slice(0, 10);
}

type Props = { label: string; value: string; placeholder?: string; onChange: (value: string) => void };

/** Takes a date or a relative day such as `-7d`. It shows the day that this is, and opens a calendar there. */
export function DayInput({ label, value, placeholder, onChange }: Props): ReactElement {
  const meant = useRead("day_of", { text: value }, { enabled: value !== "" });
  const today = useStatus().data?.day;
  const chosen = value === "" ? undefined : meant.data;
  const [isOpen, setOpen] = useState(false);
  const opener = useRef<HTMLButtonElement>(null);
  const close = (): void => {
    setOpen(false);
    opener.current?.focus();
  };
  return (
    <fieldset
      className="day-input"
      onBlur={({ currentTarget, relatedTarget }) => currentTarget.contains(relatedTarget) || setOpen(false)}
    >
      <Input label={label} value={value} placeholder={placeholder} size={10} onChange={onChange} />
      <button
        ref={opener}
        type="button"
        className="button"
        aria-label={`Pick a day for ${label}${chosen ? `, now ${day(chosen)}` : ""}`}
        aria-expanded={isOpen}
        title="Days are in UTC"
        // WebKit gives a button no focus at a click, which would close the calendar before this opens it again.
        onMouseDown={(event) => event.preventDefault()}
        onClick={() => (isOpen ? close() : setOpen(true))}
      >
        {chosen && chosen !== value && day(chosen)}
        <CalendarDays size={13} aria-hidden />
      </button>
      {isOpen && today && (
        <Calendar
          chosen={chosen}
          today={today}
          onClose={close}
          onPick={(picked) => {
            onChange(picked);
            close();
          }}
        />
      )}
    </fieldset>
  );
}

type CalendarProps = { chosen?: string; today: string; onPick: (day: string) => void; onClose: () => void };

function Calendar({ chosen, today, onPick, onClose }: CalendarProps): ReactElement {
  const [focused, setFocused] = useState(chosen ?? today);
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => frame.current?.querySelector<HTMLElement>(`[value="${focused}"]`)?.focus(), [focused]);
  const first = `${focused.slice(0, 7)}-01`;
  const monday = plus(first, -((new Date(first).getUTCDay() + 6) % 7));
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = STEPS[event.key];
    if (step) setFocused(plus(focused, step));
    else if (event.key === "Escape") onClose();
    else return;
    event.preventDefault();
  };
  return (
    <div
      ref={frame}
      className="menu-items right calendar"
      role="dialog"
      aria-label="Calendar"
      tabIndex={-1}
      onKeyDown={onKeyDown}
      onMouseDown={(event) => event.preventDefault()}
    >
      <IconButton icon={ChevronLeft} label="The month before" onClick={() => setFocused(plus(first, -1))} />
      <strong>{day(first).slice(2)}</strong>
      <IconButton
        icon={ChevronRight}
        label="The month after"
        onClick={() => setFocused(`${plus(first, 31).slice(0, 7)}-01`)}
      />
      {WEEKDAYS.map((name) => (
        <span key={name} className="muted">
          {name}
        </span>
      ))}
      {Array.from({ length: 42 }, (_, index) => index).map((place) => {
        const own = plus(monday, place);
        return (
          <button
            // By its place, so that the focus stays in the calendar when the month changes.
            key={place}
            type="button"
            value={own}
            className={own.startsWith(first.slice(0, 7)) ? undefined : "muted"}
            tabIndex={own === focused ? 0 : -1}
            aria-label={day(own)}
            aria-pressed={own === chosen}
            aria-current={own === today ? "date" : undefined}
            onClick={() => onPick(own)}
          >
            {Number(own.slice(8))}
          </button>
        );
      })}
    </div>
  );
}
