import { Canonical, Member } from "../../json/canonical.js";
import { compareKeys } from "../../json/strings.js";

/** Past this, comparing each key with each costs more than sorting them. */
const FEW_MEMBERS = 32;

/** For a scanner that only has to accept or refuse: it finds a repeated key, and leaves the members where they are. */
export class Unsorted extends Canonical {
  private readonly marks: Int32Array = new Int32Array(FEW_MEMBERS);
  private readonly keys: Int32Array = new Int32Array(FEW_MEMBERS);

  override sortMembers(first: number, end: number, stop: number, spare: number): boolean {
    const { members, bytes, view, marks, keys } = this;
    for (let member = first, count = 0; member < end; member = members[member + Member.Next]!, count++) {
      if (count === FEW_MEMBERS) return super.sortMembers(first, end, stop, spare);
      const key = members[member + Member.Key]!;
      // Its length and its first two bytes. Equal keys are spelled alike here.
      const mark = ((members[member + Member.Value]! - key) << 16) | view.getUint16(key + 1);
      for (let other = 0; other < count; other++)
        if (marks[other] === mark && compareKeys(bytes, keys[other]!, key) === 0) return false;
      marks[count] = mark;
      keys[count] = key;
    }
    return true;
  }
}
