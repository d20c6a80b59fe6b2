import jpeg from 'jpeg-js';

const WIDTH_PX = 320;
const HEIGHT_PX = 216;
const QUALITY = 85;
const RIDGES = 3;

type Colour = readonly [number, number, number];

/** The top of the sky, the horizon, and the land. */
const LIGHTS: readonly (readonly [Colour, Colour, Colour])[] = [
  [
    [70, 130, 210],
    [200, 228, 245],
    [38, 92, 52],
  ],
  [
    [60, 50, 120],
    [255, 160, 90],
    [40, 26, 48],
  ],
  [
    [130, 170, 200],
    [255, 224, 190],
    [120, 84, 44],
  ],
  [
    [14, 22, 60],
    [80, 100, 160],
    [8, 14, 28],
  ],
  [
    [96, 160, 196],
    [236, 244, 248],
    [52, 84, 112],
  ],
];

const mix = (from: Colour, to: Colour, share: number): Colour => {
  const part = Math.min(1, Math.max(0, share));
  return [from[0] + (to[0] - from[0]) * part, from[1] + (to[1] - from[1]) * part, from[2] + (to[2] - from[2]) * part];
};

/** A landscape as a JPEG. Each number gives another. */
export function picture(number: number): Buffer {
  const [sky, horizon, land] = LIGHTS[number % LIGHTS.length] as (typeof LIGHTS)[number];
  const sun = { x: WIDTH_PX * (0.15 + ((number * 0.37) % 0.7)), y: HEIGHT_PX * (0.15 + ((number * 0.11) % 0.25)) };
  const data = Buffer.alloc(WIDTH_PX * HEIGHT_PX * 4);
  for (let x = 0; x < WIDTH_PX; x++) {
    const crests = Array.from({ length: RIDGES }, (_, ridge) => {
      const phase = number * 1.7 + ridge * 2.3;
      return (
        HEIGHT_PX * (0.52 + ridge * 0.15) +
        16 * Math.sin(x / (47 + ridge * 9) + phase) +
        5 * Math.sin(x / 13 + phase * 3)
      );
    });
    for (let y = 0; y < HEIGHT_PX; y++) {
      let colour = mix(
        mix(sky, horizon, (y / HEIGHT_PX) * 1.7),
        [255, 250, 225],
        15 - Math.hypot(x - sun.x, y - sun.y),
      );
      for (const [ridge, crest] of crests.entries()) {
        if (y > crest) colour = mix(colour, mix(horizon, land, 0.5 + ridge * 0.25), y - crest);
      }
      data.set(colour, (y * WIDTH_PX + x) * 4);
    }
  }
  return jpeg.encode({ data, width: WIDTH_PX, height: HEIGHT_PX }, QUALITY).data;
}
