// AssemblyScript: addresses that can be indexed, for code that is not a sweep over rows.

@unmanaged
export class Doubles {
  @inline
  @operator('[]')
  get(index: i32): f64 {
    return load<f64>(this.at(index));
  }

  @inline
  @operator('[]=')
  set(index: i32, value: f64): void {
    store<f64>(this.at(index), value);
  }

  @inline
  at(index: i32): usize {
    return changetype<usize>(this) + (index << 3);
  }
}

@unmanaged
export class Integers {
  @inline
  @operator('[]')
  get(index: i32): i32 {
    return load<i32>(changetype<usize>(this) + (index << 2));
  }

  @inline
  @operator('[]=')
  set(index: i32, value: i32): void {
    store<i32>(changetype<usize>(this) + (index << 2), value);
  }
}

export function doublesAt(address: usize): Doubles {
  return changetype<Doubles>(address);
}
