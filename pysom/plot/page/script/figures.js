// Numbers in the words that pysom/maps/describing gives them.

export function roundedToEven(value) {
  const rounded = Math.round(value);
  return rounded - value === 0.5 && rounded % 2 ? rounded - 1 : rounded;
}

/** 100% is all, and 0% is none. */
export function percent(share) {
  if (share > 0 && share < 0.005) return "under 1%";
  return `${roundedToEven(100 * (share < 1 ? Math.min(share, 0.99) : share))}%`;
}

/** As people write it: 1,290,000,000, 0.035 or 1998. */
export function written(value) {
  const size = Math.abs(value);
  if (size && !(size >= 1e-6 && size < 1e15)) {
    return Number(value.toPrecision(4)).toExponential().replace(/(?<=e.)\d$/, "0$&");
  }
  const digits = size < 1e12 ? { maximumSignificantDigits: 12 } : { maximumFractionDigits: 0 };
  return (value + 0).toLocaleString("en", { ...digits, useGrouping: size >= 10_000 });
}
