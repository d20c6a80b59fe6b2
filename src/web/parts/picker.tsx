import { Check, ChevronDown, type LucideIcon } from 'lucide-react';
import { type ReactNode, useId } from 'react';

interface PickerProps {
  icon: LucideIcon;
  /** What is being chosen: "Mode". */
  label: string;
  value: string;
  /** Is handed the id of the panel, for buttons that close it. */
  children(panel: string): ReactNode;
}

/** A small button that opens a panel. The browser closes it on Escape or a click elsewhere. */
export function Picker({ icon: Icon, label, value, children }: PickerProps): ReactNode {
  const panel = useId();
  return (
    <>
      <button type="button" className="picker" popoverTarget={panel} aria-label={`${label}: ${value}`}>
        <Icon />
        <span className="clip">{value}</span>
        <ChevronDown />
      </button>
      <div id={panel} popover="auto" className="panel">
        <p className="caption">{label}</p>
        {children(panel)}
      </div>
    </>
  );
}

export function Choice(props: {
  panel: string;
  name: string;
  about?: string;
  chosen?: boolean;
  onChoose(): void;
}): ReactNode {
  return (
    <button
      type="button"
      className="choice"
      aria-current={props.chosen}
      popoverTarget={props.panel}
      popoverTargetAction="hide"
      onClick={props.onChoose}
    >
      <span className="grow">
        {props.name}
        {props.about && <small>{props.about}</small>}
      </span>
      {props.chosen && <Check />}
    </button>
  );
}
