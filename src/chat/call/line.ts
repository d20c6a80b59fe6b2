/** Lets one in at a time, in the order they came. */
export interface Line {
  /** Returns nothing if the way is free. Each `enter` needs one `leave`. */
  enter(): Promise<void> | undefined;
  leave(): void;
}

export function openLine(): Line {
  const waiting: (() => void)[] = [];
  let taken = false;
  return {
    enter() {
      if (taken) return new Promise((resolve) => waiting.push(resolve));
      taken = true;
      return undefined;
    },
    leave() {
      const next = waiting.shift();
      if (next) next();
      else taken = false;
    },
  };
}
