/**
 * The shapes that Python sends (scene.py, space.py, parts.py) and that the modules share.
 * All coordinates are in the viewer's three axes; voxel i spans i to i + 1.
 *
 * @typedef {{name: string, normal: number, down: number, right: number,
 *   flipDown: boolean, flipRight: boolean, letters: string}} Plane
 * @typedef {{shape: number[], spacing: number[], arrayAxes: number[], unit: string,
 *   slabDepth: number, isVolume: boolean, planes: Plane[]}} Space
 * @typedef {{code: number, label: string, colour: string, opacity: number}} Category
 * @typedef {{title: string, value: string, fraction: string, detail: string,
 *   warning: string}} Headline
 * @typedef {Record<number, number>} Totals by category code
 * @typedef {{url: ?string, headline: Headline, totals: Totals, unit: string}} Evidence
 * @typedef {{tau: number, score: number, headline: Headline, totals: Totals}} Stop
 * @typedef {{label: number, name: string, colour: string}} LabelEntry
 *
 * @typedef {object} Scene
 * @property {string} id changes with the case
 * @property {number} label
 * @property {string} caseName
 * @property {string} labelName
 * @property {Space} space
 * @property {string} backdrop
 * @property {Record<string, Category>} categories by name
 * @property {?{url: string, channels: number, windows: Record<string, number[]>,
 *   opening: string}} image
 * @property {?{entries: LabelEntry[], urls: string[]}} labels
 * @property {Evidence} overlap
 * @property {Evidence} skeleton
 * @property {Evidence & {tau: ?number, slack: number, ladderUrl: ?string,
 *   isShared: boolean}} surface
 * @property {?{url: string, stopsUrl: string, threshold: number, colours: string[],
 *   isAttention: boolean, isSoftmax: boolean, soft: Headline, hit: Headline}} map
 * @property {string[]} pendingUrls each gives more of the scene
 * @property {{url: string, panels: {headline: Headline, counted: string[], totals: Totals}[]}} [sides]
 * @property {"metrics" | "map" | "sides"} [mode] the view to open on
 * @property {"question" | "answer"} [lesson] a question shows no numbers
 * @property {{side: number, applied: number}} [sketch] which mask the brush changes
 * @property {boolean} [isTauFixed]
 * @property {boolean} [isThresholdFixed]
 * @property {boolean} [fitsWhole] rather than the structure
 * @property {string} sentence
 * @property {?string} faultsUrl
 * @property {boolean} isAddressed whether the address bar follows the slice
 *
 * @typedef {Extent & {peak: number[]}} Target
 * @typedef {{text: string, ends: number[][], target: Target}} Ruler
 * @typedef {{columns: string[], regionCount: number, hausdorff: ?Ruler,
 *   findings: {kind: string, text: string, rule: string, lesson: ?string, target: ?Target}[],
 *   regions: {kind: string, place: string, category: string, target: Target}[]}} Faults
 *
 * @typedef {Uint8Array | Int16Array | Uint16Array | Float32Array} Values
 * @typedef {{origin: number[], shape: number[]}} Extent
 * @typedef {Extent & {channels: number, sheet: (index: number) => Values | undefined}} Volume
 *   `sheet` gives one slice across the first axis, counted from the volume's origin
 * @typedef {Extent & {codes: Uint8Array, structure: Extent, worst: number[],
 *   errors: number[][][], threshold: number}} Overlap
 * @typedef {{peaks: number[][], stops: {threshold: number, text: string, headline: Headline,
 *   hit: Headline, totals: Totals}[]}} Cuts
 * @typedef {{points: Int32Array, codes: Uint8Array}} Skeleton
 * @typedef {{points: Int32Array, slices: Int32Array, areas: Float32Array,
 *   distances: Float64Array, referenceCount: number}} Surface
 * @typedef {{x: number, y: number, width: number, height: number, step: number}} Patch
 *   part of a slice: `width` × `height` samples, `step` voxels apart
 * @typedef {Patch & {data: Values}} Section
 */

export {};
