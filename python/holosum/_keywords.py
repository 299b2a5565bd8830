"""The keyword arguments. Generated: HOLOSUM_UPDATE_DOCS=1 ./dev test -R test_stubs writes this file again."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, Literal, TypeAlias, TypedDict

File: TypeAlias = str | PathLike[str]
Map: TypeAlias = Any  # An array with a value for each texel.


class Options(TypedDict, total=False):
    settings: File | None
    """A settings file, which the other keywords override."""
    slm: File | None
    """A modulator's preset, by name or file."""
    laser: File | None
    """A laser's preset, by name or file."""
    columns: str | None
    """The names of a table's columns, in order, where the file leaves them in doubt. _ skips one."""
    table: Literal["auto", "rows", "columns", "triangles", "picture"] | None
    """Whether a table without names has a point in each row, a point in each column, a triangle in each row, or a
    pixel in each cell. With auto, its shape and values decide. Default: auto."""
    variable: str | None
    """The variable to read from a MAT file, the layer from an EXR, or the page from a TIFF, that holds several. Of
    a list, each file gives the first that it has."""
    depth: File | Map | None
    """The depth map of a picture."""
    depth_kind: Literal["auto", "height", "distance", "disparity"] | None
    """What a depth map holds. A height is nearer where it is larger, and a distance further. A disparity is one
    over a distance. Default: auto."""
    depth_in: Literal["auto", "none", "right", "left", "bottom", "top", "alpha"] | None
    """The half of a picture that is its depth map, as where colour and depth lie side by side, or its alpha. With
    auto, an EXR's depth channel. Default: auto."""
    depth_levels: float | Sequence[float] | str | None
    """The values in a depth map that stand for the two ends of its depth. Others are moved to the nearer end. With
    auto, its least and greatest, without outliers. Default: auto."""
    film_frame: int | str | None
    """One frame of a film, counted from 0. With auto, the command line renders them all, and elsewhere it is the
    first. Default: auto."""
    depths: float | Sequence[float] | str | None
    """The depth of each plane of a stack, or of a flat picture, measured as the focus is. With auto, the planes are
    evenly spaced. Default: auto."""
    values: Literal["auto", "srgb", "linear", "amplitude"] | None
    """What a picture's values stand for: sRGB, intensity or amplitude. With auto, what the file says, or else sRGB
    for a picture's levels and intensity for other numbers. Default: auto."""
    negative: bool | None
    """Light what is black in a picture, and leave dark what is white or transparent. Default: false."""
    dump: Literal["auto", "outside"] | File | Map | None
    """Where a shape may leave the light that it cannot use: outside its picture, and also where a mask is white.
    The rest of its black is then held dark. With auto, a smooth shape may use any of its black. Default: auto."""
    spots: int | Sequence[int] | str | None
    """The columns and rows of a generated array, or a ring's spots and the number of rings. One number makes a
    square, or one ring. With auto, 10x10, or 24 on a ring. Default: auto."""
    spacing: float | str | None
    """From each spot of a generated array to its nearest neighbours. Default: 100um."""
    array_centre: float | Sequence[float] | str | None
    """The centre of a generated array. With auto, up and to the right, clear of the zero order. Default: auto."""
    distance: float | str | None
    """From the hologram to a model's centre. Default: 200mm."""
    side: Literal["behind", "front"] | None
    """Behind the hologram a model is a virtual image, for an eye or a camera. In front it focuses on a screen.
    Default: behind."""
    units: Literal["auto", "model", "m", "cm", "mm", "um"] | None
    """The unit of the file's coordinates, which are then summed as they stand. A model is centred and fitted
    instead. With auto, the file's header decides. Default: auto."""
    up: Literal["auto", "y", "z", "x", "-y", "-z", "-x"] | None
    """The axis of a model that points up. With auto, y, or the one that a format of splats has. Default: auto."""
    rotate: float | Sequence[float] | str | None
    """Turns a model about x, then y, then z. Default: 0deg,0deg,0deg."""
    fill: float | str | None
    """The share of the hologram's width or height that a model fills. Default: 0.8."""
    offset: float | Sequence[float] | str | None
    """Moves a model to the right and up. Default: 0mm,0mm."""
    depth_scale: float | str | None
    """Stretches a model in depth. Default: 1."""
    depth_range: float | Sequence[float] | str | None
    """From the hologram to a model's nearest and farthest points. It replaces the distance and the depth scale.
    Default: auto."""
    scale: float | Sequence[float] | str | None
    """The length of one file unit in x, y and z. A model is then scaled about its origin, not fitted. Default:
    auto."""
    scale_of: Literal["unit", "longest-side", "each-side"] | None
    """What the scale is the length of: one file unit, the longest side of the model's box, or each of its sides.
    With a side, the box's centre is the origin. Default: unit."""
    origin: float | Sequence[float] | str | None
    """With a scale, the point in the file's coordinates that is put at the distance and the offset. Default:
    0,0,0."""
    steady: bool | None
    """Fit a model's bounding sphere, so that it keeps its size and centre while it turns. Default: false."""
    surface: bool | None
    """Sample a mesh's faces or a scene's splats, instead of taking their vertices or centres. Default: true."""
    resample: bool | None
    """Take a picture for a surface, with a source for each texel that it covers, instead of one for each pixel; and
    splats for Gaussians, instead of points. Default: true."""
    source_phase: Literal["auto", "random", "smooth"] | None
    """Random sources can be seen from every side. Smooth ones have no speckle, and little parallax. With auto,
    smooth for a shape, and for a single double-phase frame of a model that is close. Default: auto."""
    samples: int | str | None
    """How many points a mesh or a scene of splats is sampled at. With auto, as many as suit the hologram. Default:
    auto."""
    shade: bool | None
    """Light a model's surface. Default: true."""
    hide: bool | None
    """Let a model's points cover one another, as each direction sees them. Default: true."""
    views: int | str | None
    """How many directions along each axis hiding decides for. More give sharper shadows, and take longer. With 1,
    every eye sees what the middle view does. Default: 9."""
    compensate: bool | None
    """Brighten the points of a model whose light partly misses the hologram. Default: true."""
    field_pitch: float | Sequence[float] | str | None
    """The pitch of a complex field that is given as the scene. With auto, the hologram's. Default: auto."""
    seed: int | str | None
    """Picks the random phases and surface samples. Default: 0."""
    fourier_lens: float | str | None
    """The focal length of a lens after the modulator, which lies in its front focal plane. The scene is then about
    the back focus, and measured from there. Default: none."""
    index: float | str | None
    """The refractive index about the Fourier lens's focus. Depths are true lengths in that medium. Default: 1."""
    na: float | str | None
    """The Fourier lens's numerical aperture. Light that leaves the modulator further from the axis than this times
    the focal length is blocked. Default: none."""
    paraxial: bool | None
    """Take depth behind the Fourier lens for a quadratic phase, as settings files of formats 1 and 2 do. Default:
    false."""
    wall: float | str | None
    """The distance of a flat screen that a picture is thrown on with no lens, at any angle. The scene and the
    reconstruction then lie on it. Default: none."""
    band_limit: float | Sequence[float] | str | None
    """The share of the grid's highest frequency that a source may use, or those in x and in y. With auto, the
    encoding's. With none, steep waves alias into ghost images. Default: auto."""
    add_to: File | None
    """A complex field that the sum starts from."""
    position: float | Sequence[float] | str | None
    """The centre of the receiving plane. Default: 0mm,0mm,0mm."""
    tilt: float | Sequence[float] | str | None
    """Turns the receiving plane about x, then y, then z. Default: 0deg,0deg,0deg."""
    corners: float | Sequence[float] | str | None
    """x, y and z of the plane's four corners, clockwise from the top left. They replace position, tilt and pitch.
    Default: none."""
    encoding: Literal["auto", "phase", "double-phase", "off-axis-amplitude", "binary-amplitude"] | None
    """How the complex field becomes a frame that a modulator can show. With auto, phase, or double phase for a
    model so close that a phase frame cannot darken it. Default: auto."""
    aim: Literal["auto", "picture", "shape", "spots"] | None
    """What the frames are optimised for. A picture has true blacks, and a shape is smooth and even, as a flat top
    is. Spots are the dots of a picture. With auto, the scene decides. Default: auto."""
    optimise: int | str | None
    """How many steps the frames are optimised for, to show a model without speckle or to even out a list of spots.
    0 is the plain encoding. With auto, 10 for a model and 30 for a shape or for spots behind a Fourier lens.
    Crosstalk or few levels take 40 or more, and a print takes none. Default: auto."""
    carrier: float | Sequence[float] | str | None
    """The angle in y, or those in x and in y, that steer the image away from the zero order. With auto, the
    encoding's. Default: auto."""
    lens: float | str | None
    """The focal length of a digital lens. A positive one converges. Default: none."""
    reference: float | Sequence[float] | str | None
    """The place of a lamp, or of any point source, that will light the hologram instead of a plane wave. It is
    measured from the hologram's centre, on either side. Default: none."""
    beam: float | File | Map | None
    """The radius at which a Gaussian beam, centred on the modulator, falls to 1/e^2 of its intensity; or a picture
    of the intensity there. Frames are optimised for it, and reconstructed with it. Default: even."""
    moved_from: File | None
    """A list that the scene's spots have moved from, row by row. Each keeps the phase that it has in that list's
    frame. A sequence names its first list."""
    hold_phases: bool | None
    """Give each spot the phase that its list has. Otherwise the solver chooses those that gather the most light.
    Default: false."""
    rearrange: File | None
    """A list of places that the atoms in the scene's traps are carried to, in numbered frames. array:block is the
    largest square in the middle of the traps that they can fill."""
    loading: float | str | None
    """For a trial: the chance that each trap holds an atom. With auto, the list's column loaded says which do, or
    all do. Default: auto."""
    step: float | str | None
    """The furthest that an atom is carried from one frame to the next. With auto, a third of a spot's radius.
    Default: auto."""
    move_frame: int | str | None
    """One frame of the rearrangement, counted from 0. With auto, the command line renders them all, and elsewhere
    it is the last. Default: auto."""
    hold_depth: bool | None
    """Keep moving traps as deep as they were, and scatter the light of those that are dropped. Default: false."""
    pattern: Literal["none", "ramp", "checkerboard", "grating", "lens", "dots"] | None
    """A test pattern in place of the scene. Default: none."""
    bits: Literal["auto", 1, 8, 10, 12, 16] | None
    """Bits per texel of the frame. With auto, 8; or 1 for binary amplitude, and 16 for heights. Default: auto."""
    two_pi: float | Sequence[float] | str | None
    """The grey level that delays the light by 2 pi, per wavelength. With auto, 2^bits. Default: auto."""
    levels: Literal["auto", 2, 4, 8, 16] | None
    """How many equal steps of phase a print or an etched element has. With auto, one for each grey level. Default:
    auto."""
    level_phases: float | Sequence[float] | str | None
    """For uneven levels: the phase of each grey level from 0 up, in turns. With auto, equal steps, or a PLM's own.
    Default: auto."""
    material: float | str | None
    """The refractive index of an etched or printed element in air. Each level of the frame is then a height of 1
    nm. Default: none."""
    lut: File | None
    """A look-up table from the ideal grey level to the one that is written."""
    correction: File | Map | None
    """A picture or a CSV of the grey levels that flatten the modulator's own wavefront."""
    correction_two_pi: float | Sequence[float] | str | None
    """The level in the correction that stands for 2 pi, per wavelength. With auto, the one at which it wraps, or
    else its whole range. Default: auto."""
    correction_kind: Literal["auto", "levels", "phase"] | None
    """Levels raise the frame's grey level. A phase is added to the light's, and so follows the inversion. With
    auto, whole numbers are levels. Default: auto."""
    zernike: float | Sequence[float] | str | None
    """Zernike terms to add to the correction, in ANSI order from piston: 3 and 5 are astigmatism, 4 defocus, 7 and
    8 coma, 12 spherical. Each is the phase at the rim, in radians of the first wavelength. Default: none."""
    zernike_radius: float | str | None
    """The radius of that rim. With auto, it passes through the modulator's corners. Default: auto."""
    zernike_centre: float | Sequence[float] | str | None
    """The centre of that rim, to the right of the modulator's and up. With beam, the centroid of a measured or
    fitted beam. Default: 0mm,0mm."""
    invert: bool | None
    """For a modulator whose phase falls as the grey level rises. Default: false."""
    flip_x: bool | None
    """Mirror the frame left to right. Default: false."""
    flip_y: bool | None
    """Mirror the frame top to bottom. Default: false."""
    controller: Literal["generic", "santec", "plm-47", "plm-67", "dlpc900", "dlpc350"] | None
    """How the modulator takes its frames. Santec's wants numbered rows and columns in a CSV, and 10 bits spread
    over a screen's red, green and blue. Those of a PLM or a DMD take 24 holograms in each video frame. Default:
    generic."""
    level_codes: int | Sequence[int] | str | None
    """The four bits that a PLM's mirror is sent for each of its rising heights. With auto, the usual ones. Default:
    auto."""
    bench: Literal["auto", "ideal"] | File | None
    """The bench that frames are made for and reconstructed on. With auto, square pixels with the flaws below. The
    ideal one has points for pixels. A file from holosum calibrate also sets the size, pitch, bits, wavelengths and
    iris. Default: auto."""
    crosstalk: float | str | None
    """The length over which each pixel's phase spreads into its neighbours. The typical one of liquid crystals is
    2um. Default: none."""
    fill_factor: float | str | None
    """The share of each pixel's area that reflects light. Default: 1."""
    zero_order: float | str | None
    """The share of the beam's power that is reflected unmodulated, in phase with grey level 0. Default: 0."""
    iris: Literal["square", "round"] | None
    """The shape of the aperture in the Fourier plane. A round one touches the square one's sides. Default:
    square."""
    engine: Literal["auto", "direct", "envelope"] | None
    """How the sum is evaluated. Both engines keep to the tolerance, and auto picks the faster. Default: auto."""
    device: str | None
    """Where the work is done. With auto, on the first GPU, or on the CPU where there is no usable one. Ranks take
    their machine's GPUs in turn, unless one is named by its number. Default: auto."""
    tolerance: float | str | None
    """The largest relative error of the field. Rounding phase to 8 bits alone costs 0.007. Default: 0.001."""
    launch_budget: float | str | None
    """How long one kernel launch may run, so that the desktop stays alive. The viewer starts at 8ms. Default:
    50ms."""
    block_size: Literal[32, 64, 128, 256, 512] | None
    """Threads per block of the direct kernel. Default: 256."""
    workspace: int | str | None
    """The device memory that the engine may use beyond the sources and the field. Default: 2000MB."""
    band_rows: int | str | None
    """The height of the bands that a hologram is computed and written in, rounded up to a multiple of 16. With
    auto, there are bands from 4096x4096 texels on. Default: auto."""
    threads: int | str | None
    """How many threads the CPU works with. 0 is all of them. Default: 0."""
    focus: float | Sequence[float] | str | None
    """The distance in focus, from the hologram on the scene's side; a negative one crosses it. Behind a Fourier
    lens, along the light from the back focus. Several make a focal stack. With auto, the middle of what is seen.
    Default: auto."""
    oversample: int | str | None
    """Pixels of the reconstruction per texel, along each axis. At 1 they collect light as a camera's do, and above
    that they sample it. Default: 1."""
    field_of_view: float | Sequence[float] | str | None
    """Behind a Fourier lens, or for an eye: the side of the part that is shown, or its width and height. With auto,
    all that light can reach, or the hologram's own. Default: auto."""
    look_at: float | Sequence[float] | str | None
    """The centre of that part. Default: 0mm,0mm."""
    aperture: float | Sequence[float] | str | None
    """The share of the grid's frequencies that an aperture in a Fourier plane passes, about the carrier, or those
    in x and in y. With auto, the one that the encoding or the carrier needs, and none for a raw field. Frames are
    optimised through it. Default: auto."""
    pupil: float | str | None
    """The diameter of an eye's pupil. It turns on the eye view. Default: none."""
    eye: float | Sequence[float] | str | None
    """The centre of the pupil. Several, or FIRST:LAST:COUNT, make a sweep. Default: auto."""
    eyepiece: float | str | None
    """The focal length of a lens before the eye, whose pupil then lies in its back focal plane and sees the whole
    hologram. It turns on the eye view. Default: none."""
    laser_weights: float | Sequence[float] | str | None
    """The relative power that each laser needs for the scene's colours. Default: none."""
    scene_centre: float | str | None
    """The z of the middle of what is seen, which is the default focus. Default: none."""


class Settings(Options, total=False):
    """The command line's settings: in SI units, or as its text. None is "none" where that exists, or the default."""

    size: int | Sequence[int] | str | None
    """The hologram's width and height in texels. Default: 1920x1080."""
    pitch: float | Sequence[float] | str | None
    """The distance between texels, or those in x and in y. Default: 8um."""
    wavelength: float | Sequence[float] | str | None
    """One wavelength, or one for each colour channel. Default: 532nm."""
