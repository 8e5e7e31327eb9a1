/**
 * The shapes that Python sends, and that the modules share. tests/ui/test_scene_types.py holds
 * real scenes and payloads to them.
 * All coordinates are in the viewer's three axes; voxel i spans i to i + 1.
 *
 * The scene, as in records.py.
 *
 * @typedef {{name: string, normal: number, down: number, right: number,
 *   flipDown: boolean, flipRight: boolean, letters: string}} Plane
 * @typedef {{shape: number[], spacing: number[], arrayAxes: number[], unit: string,
 *   slabDepth: number, isVolume: boolean, planes: Plane[], worldSteps: number[][]}} Space
 * @typedef {{code: number, label: string, colour: string, opacity: number}} Category
 * @typedef {{title: string, value: string, fraction: string, detail: string,
 *   warning: string}} Headline
 * @typedef {Record<number, number>} Totals by category code
 * @typedef {{url: string, channels: number, windows: Record<string, number[]>,
 *   opening: string}} ImageLayer
 * @typedef {{label: number, name: string, colour: string}} LabelEntry
 * @typedef {{entries: LabelEntry[], urls: string[], overviewUrl: string,
 *   fileStem: string}} LabelLayers
 * @typedef {{url: string, totals: Totals, countedIn: string}} MaskLayers
 * @typedef {{url: string, stopsUrl: string, threshold: number, colours: string[],
 *   isAttention: boolean, isSoftmax: boolean, soft: Headline, hit: Headline}} MapLayer
 * @typedef {{spec: string, title: string, panels: number[]}} MetricChoice
 * @typedef {{key: string, index: number, title: string}} ChosenObject
 * @typedef {{value: ?number, isShared: boolean, slack: number}} TauSetting
 * @typedef {{headline: Headline, counted: string[], totals: Totals}} SidePanel
 * @typedef {{url: string, panels: SidePanel[]}} Sides
 * @typedef {{side: number, applied: number}} Drawing
 * @typedef {"overlap" | "skeletons" | "surfaces" | "rims" | "paths" | "objects" | "map"} Evidence
 * @typedef {"metrics" | "map" | "sides" | "labels"} OpeningMode
 * @typedef {"question" | "answer"} LessonStep
 *
 * @typedef {object} MetricPanel
 * @property {?Evidence} evidence
 * @property {Headline} headline
 * @property {Totals} totals
 * @property {string} countedIn
 * @property {Record<number, string>} labels by category code, in place of the category's own
 * @property {?number} split the distance at which surfaces change colour
 * @property {boolean} usesTau
 * @property {boolean} followsTau whether that tau is the slider's
 * @property {?string} band the tau-band to show first, if it has any
 * @property {?string} url of its evidence
 * @property {?string} tauStopsUrl
 *
 * @typedef {object} ViewerScene
 * @property {string} id changes with the case
 * @property {number} label
 * @property {boolean} isBackground
 * @property {?boolean} isElongated like a tube or a tree, or null until that is measured
 * @property {string} caseName
 * @property {string} labelName
 * @property {string[]} caption the inputs and settings, for a saved picture
 * @property {string} fileStem
 * @property {Space} space
 * @property {string} backdrop
 * @property {Record<string, Category>} categories by name
 * @property {?ImageLayer} image
 * @property {?LabelLayers} labels
 * @property {MaskLayers} masks
 * @property {?MapLayer} map
 * @property {MetricPanel[]} panels
 * @property {TauSetting} tau
 * @property {string} sentence
 * @property {string[]} pendingUrls each gives more of the scene
 * @property {?string} explanationUrl
 * @property {?string} votesUrl if the case has observers
 * @property {?string} outlinesUrl if a mask of this label was made from polygons
 * @property {?ChosenObject} chosenObject which all panels but the first then score
 * @property {boolean} canChooseObject
 * @property {MetricChoice[]} metricChoices
 * @property {?Sides} sides
 * @property {?OpeningMode} mode
 * @property {?LessonStep} lesson a question shows no numbers
 * @property {?Drawing} sketch which mask the brush changes
 * @property {boolean} isTauFixed
 * @property {boolean} isThresholdFixed
 * @property {boolean} fitsWhole rather than the structure
 * @property {string} viewKey under which the plane, the slice and the zoom are kept
 * @property {string} row the id of the cohort's row, if this is one
 * @property {number} lastStep the last move through the queue that Python had taken
 * @property {?string} aheadUrl which gives the scene of the next row
 *
 * The queue of rows, and their verdicts.
 *
 * @typedef {[string, string, number]} Place the model, the case and the label
 *
 * @typedef {object} GivenVerdict
 * @property {string} reviewer
 * @property {string} time
 * @property {string} verdict
 * @property {string} note
 * @property {boolean} isOutdated
 * @property {string} givenFor
 *
 * @typedef {object} QueueRow
 * @property {string} id
 * @property {Place} place
 * @property {string} title
 * @property {string} stamp
 * @property {string} obstacle
 * @property {GivenVerdict[]} verdicts
 *
 * @typedef {object} ReviewDesk
 * @property {string} cohort
 * @property {string} reviewer
 * @property {string[]} choices
 * @property {boolean} isSaved
 * @property {boolean} isSample
 * @property {number} readAt
 *
 * @typedef {object} Queue
 * @property {QueueRow[]} rows
 * @property {number} start
 * @property {number} position
 * @property {number} length
 * @property {boolean} isGrowing
 * @property {number} lastStep
 * @property {?ReviewDesk} desk
 *
 * The payloads at the scene's addresses.
 *
 * @typedef {{position: number, panel: MetricPanel, isElongated: boolean}} LatePanel
 * @typedef {{sentence: string, isElongated: boolean}} LateSentence
 * @typedef {{origin: number[], shape: number[]}} Extent
 * @typedef {Extent & {codes: Uint8Array}} CodedBox
 * @typedef {CodedBox & {worst: ?number[]}} SideCodes
 * @typedef {CodedBox & {headline: Headline, totals: number[], colours: string[]}} Votes
 * @typedef {CodedBox & {structure: Extent, worst: number[], errors: number[][][]}} ErrorPicture
 * @typedef {ErrorPicture & {opening: number[], threshold: number}} Overlap
 * @typedef {{place: number, dice: string}} RankedLabel
 * @typedef {ErrorPicture & {totals: Totals, headlines: Headline[],
 *   ranking: RankedLabel[]}} Overview
 * @typedef {{points: Int32Array, codes: Uint8Array}} Skeleton
 * @typedef {{points: Int32Array, slices: Int32Array, areas: Float32Array,
 *   distances: Float64Array, referenceCount: number, areVoxels: boolean}} Surface
 * @typedef {Surface & {ends: Float32Array, normal: number, arePixels: boolean}} Path
 *   its `areas` are lengths, and each piece has two `ends`, as steps from its voxel's centre
 * @typedef {{points: Float32Array, starts: Int32Array, slices: Int32Array, referenceCount: number,
 *   normals: (?number)[]}} Outlines rings; each mask's lie across its own normal, if it has any
 * @typedef {{iou: ?number, headline: Headline, totals: Totals}} IouStop
 * @typedef {{referenceCount: number, runAxis: number, ownStop: number, stops: IouStop[],
 *   starts: Int32Array, lengths: Int32Array, owners: Int32Array, numbers: Float64Array,
 *   lows: Int32Array, highs: Int32Array, links: Uint8Array, codes: Uint8Array,
 *   partners: Int32Array, ious: Float32Array}} Objects the last three hold each stop in turn
 * @typedef {{tau: number, score: ?number, headline: Headline, totals: Totals}} TauStop
 * @typedef {{stops: TauStop[]}} TauStops
 * @typedef {{threshold: number, text: string, headlines: (?Headline)[], hit: Headline,
 *   totals: Totals}} ThresholdStop
 * @typedef {{peaks: number[][], stops: ThresholdStop[]}} ThresholdStops
 * @typedef {Extent & {peak: number[]}} Target
 * @typedef {{text: string, ends: number[][], target: Target}} Ruler
 * @typedef {{kind: string, text: string, rule: string, lesson: ?string, target: ?Target,
 *   walk: ?string}} Finding
 * @typedef {{name: string, text: string, target: Target}} End
 * @typedef {{kind: string, place: string, category: string, target: Target}} ErrorRegion
 * @typedef {{label: string, share: number, text: string}} CalibreBin
 * @typedef {{cells: string[], target: Target, trace: number[][]}} MissedBranch
 * @typedef {{title: string, calibres: CalibreBin[], missedCount: number,
 *   missed: MissedBranch[]}} Branches
 * @typedef {{columns: string[], findings: Finding[], regions: ErrorRegion[], regionCount: number,
 *   ends: End[], hausdorff: ?Ruler, branches: ?Branches}} Explanation
 * @typedef {{text: string, cells: string[]}} RepairEffect
 *
 * What only the browser has.
 *
 * @typedef {Uint8Array | Int16Array | Uint16Array | Float32Array} Values
 * @typedef {Extent & {channels: number, getSheet: (index: number) => Values | undefined}} Volume
 *   `getSheet` gives one slice across the first axis, counted from the volume's origin
 * @typedef {{x: number, y: number, width: number, height: number, step: number}} Patch
 *   part of a slice: `width` × `height` samples, `step` voxels apart
 * @typedef {Patch & {data: Values}} Section
 */

export {};
