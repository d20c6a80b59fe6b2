const LANGUAGE = `globalThis undefined NaN Infinity Object Function Array Number Boolean String Symbol BigInt Date RegExp
  Promise Proxy Reflect JSON Math Intl Temporal Iterator Map Set WeakMap WeakSet WeakRef DisposableStack AsyncDisposableStack
  Error AggregateError EvalError RangeError ReferenceError SuppressedError SyntaxError TypeError URIError
  ArrayBuffer DataView Int8Array Uint8Array Uint8ClampedArray Int16Array Uint16Array Int32Array Uint32Array
  Float16Array Float32Array Float64Array BigInt64Array BigUint64Array
  parseInt parseFloat isNaN isFinite decodeURI decodeURIComponent encodeURI encodeURIComponent escape unescape eval`;
const WEB = 'URL URLSearchParams TextEncoder TextDecoder DOMException structuredClone atob btoa';

/** Assigning to an object fails if a frozen prototype has that property, so these get setters that define it instead. */
const ERROR_KEYS = ['name', 'message', 'toString', 'constructor'];
const OVERRIDABLE: [object, PropertyKey[]][] = [
  [Object.prototype, Reflect.ownKeys(Object.prototype)],
  [Function.prototype, ['toString', 'constructor', 'bind', 'call', 'apply']],
  [Array.prototype, ['toString', 'keys', 'values', 'entries']],
  ...[Error, AggregateError, EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError].map(
    ({ prototype }): [object, PropertyKey[]] => [prototype, ERROR_KEYS],
  ),
];

/**
 * Leaves only the language, a few web classes and `given` in the global scope, and freezes all that they lead to.
 * This is the inner fence. The walls are the permission model and the system's sandbox.
 */
export function raiseFence(given: Record<string, unknown>): void {
  const scope = globalThis as Record<PropertyKey, unknown>;
  const names = `${LANGUAGE} ${WEB}`.split(/\s+/).filter((name) => name in scope);
  const globals = { ...Object.fromEntries(names.map((name) => [name, scope[name]])), ...given };
  Reflect.deleteProperty(URL, 'createObjectURL');
  Reflect.deleteProperty(URL, 'revokeObjectURL');
  // Node looks this up on its classes to print them, and hands it the printer.
  for (const { prototype } of [URL, URLSearchParams, TextEncoder, TextDecoder]) {
    Reflect.deleteProperty(prototype, Symbol.for('nodejs.util.inspect.custom'));
  }
  const overridden = OVERRIDABLE.flatMap(([prototype, keys]) => keys.map((key) => allowOverride(prototype, key)));

  for (const key of Reflect.ownKeys(scope)) if (!Object.hasOwn(globals, key)) Reflect.deleteProperty(scope, key);
  for (const [name, value] of Object.entries(globals)) defineGlobal(name, value, scope);
  freezeAll([...Object.values(globals), ...overridden, ...unnamedBuiltIns(), Object.getPrototypeOf(scope)], scope);
}

export function defineGlobal(name: string, value: unknown, scope: object = globalThis): void {
  Object.defineProperty(scope, name, { value, writable: false, configurable: false });
}

/** Returns the property's value, which the getter hides from `freezeAll`. */
function allowOverride(prototype: object, key: PropertyKey): unknown {
  const { value, writable } = Object.getOwnPropertyDescriptor(prototype, key) ?? {};
  if (!writable) return undefined;
  Object.defineProperty(prototype, key, {
    get: () => value,
    set(this: object, own: unknown) {
      Object.defineProperty(this, key, { value: own, writable: true, enumerable: true, configurable: true });
    },
  });
  return value;
}

/** Samples of the kinds whose prototypes no global names. */
function unnamedBuiltIns(): unknown[] {
  const iterables = [[], '', new Map(), new Set(), new URLSearchParams()];
  return [
    async () => {},
    function* () {},
    async function* () {},
    ''.matchAll(/./g),
    [].values().drop(0),
    Iterator.from({ next: () => ({ done: true, value: undefined }) }),
    ...iterables.map((iterable) => iterable[Symbol.iterator]()),
  ].map(Object.getPrototypeOf);
}

function freezeAll(roots: unknown[], except: object): void {
  const found = new Set<object>();
  const add = (value: unknown) => {
    if (typeof value === 'function' || (typeof value === 'object' && value && value !== except)) found.add(value);
  };
  roots.forEach(add);
  for (const object of found) {
    Object.freeze(object);
    add(Object.getPrototypeOf(object));
    const isFunction = typeof object === 'function';
    for (const key of Reflect.ownKeys(object)) {
      if (isFunction && (key === 'name' || key === 'length')) continue;
      const property = Object.getOwnPropertyDescriptor(object, key) as PropertyDescriptor;
      add(property.value ?? property.get);
      add(property.set);
    }
  }
}
