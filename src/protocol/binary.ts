// The two binary messages: a stream's raw bytes, and one piece of a parcel.

/** `[1][u32 stream][bytes]` */
export const STREAM_BYTES = 1;
export const STREAM_HEADER_BYTES = 5;

/** `[2][u32 parcel][u32 length of the whole parcel][bytes]` */
export const PIECE = 2;
export const PIECE_HEADER_BYTES = 9;

/** Small enough that a ping or a cancel never waits long behind one. */
export const PIECE_BYTES = 128 * 1024;

/** Unacknowledged pieces. With their size, this is all that a large value can put in front of others. */
export const PIECES_IN_FLIGHT = 8;
