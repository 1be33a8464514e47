package table

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math/big"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"
	"github.com/x448/float16"
)

// decoder turns the values of one Parquet type into cells.
type decoder struct {
	// kind is that of the batch's column.
	kind Kind
	// decode replaces a column's content with a page's values, without its nulls.
	decode func(page parquet.Page, to *Column)
}

const (
	microsPerDay = int64(24 * time.Hour / time.Microsecond)
	// julianEpoch is the Julian day of 1970-01-01.
	julianEpoch = 2440588
)

func decoderFor(leaf parquet.LeafColumn) decoder {
	d := scalarDecoder(leaf.Node.Type())
	if leaf.MaxRepetitionLevel > 0 {
		d.kind = Text
	}
	return d
}

func scalarDecoder(t parquet.Type) decoder {
	var logical format.LogicalTypeValue
	if l := t.LogicalType(); l != nil {
		logical = l.Value
	}
	switch l := logical.(type) {
	case *format.DecimalType:
		return textDecoder(func(text []byte, v parquet.Value) []byte { return appendDecimal(text, v, int(l.Scale)) })
	case *format.DateType:
		return integerDecoder(Instant, microsPerDay, 1)
	case *format.TimestampType:
		if t.Kind() == parquet.Int64 {
			unit := l.Unit.Value.Duration()
			return integerDecoder(Instant, int64(max(1, unit/time.Microsecond)), int64(max(1, time.Microsecond/unit)))
		}
	case *format.TimeType:
		return textDecoder(func(text []byte, v parquet.Value) []byte {
			return time.Time{}.Add(time.Duration(v.Int64())*l.Unit.Value.Duration()).AppendFormat(text, "15:04:05.999999")
		})
	case *format.UUIDType:
		return textDecoder(func(text []byte, v parquet.Value) []byte { return append(text, uuid.UUID(v.ByteArray()).String()...) })
	case *format.IntType:
		if !l.IsSigned && l.BitWidth == 32 {
			return textDecoder(func(text []byte, v parquet.Value) []byte { return strconv.AppendUint(text, uint64(v.Uint32()), 10) })
		}
		if !l.IsSigned && l.BitWidth == 64 {
			return textDecoder(func(text []byte, v parquet.Value) []byte { return strconv.AppendUint(text, v.Uint64(), 10) })
		}
	case *format.Float16Type:
		return textDecoder(func(text []byte, v parquet.Value) []byte {
			half := float16.Frombits(binary.LittleEndian.Uint16(v.ByteArray()))
			return appendReal(text, float64(half.Float32()), 32, 1<<11)
		})
	}
	return physicalDecoder(t.Kind())
}

func physicalDecoder(kind parquet.Kind) decoder {
	switch kind {
	case parquet.Int32, parquet.Int64:
		return integerDecoder(Integer, 1, 1)
	case parquet.Int96:
		return pageDecoder(Instant, func(data encoding.Values, to *Column) {
			for _, v := range data.Int96() {
				nanos := int64(v[1])<<32 | int64(v[0])
				to.Ints = append(to.Ints, (int64(v[2])-julianEpoch)*microsPerDay+nanos/1000)
			}
		})
	case parquet.Float:
		return pageDecoder(Single, func(data encoding.Values, to *Column) {
			for _, v := range data.Float() {
				to.Reals = append(to.Reals, float64(v))
			}
		})
	case parquet.Double:
		return pageDecoder(Real, func(data encoding.Values, to *Column) { to.Reals = append(to.Reals, data.Double()...) })
	case parquet.ByteArray:
		return pageDecoder(Text, func(data encoding.Values, to *Column) {
			text, offsets := data.ByteArray()
			to.Data = append(to.Data, text...)
			for i := 1; i < len(offsets); i++ {
				to.Spans = append(to.Spans, Span{offsets[i-1], offsets[i]})
			}
		})
	case parquet.Boolean:
		return textDecoder(func(text []byte, v parquet.Value) []byte { return strconv.AppendBool(text, v.Boolean()) })
	}
	return textDecoder(func(text []byte, v parquet.Value) []byte { return hex.AppendEncode(text, v.ByteArray()) })
}

func pageDecoder(kind Kind, decode func(encoding.Values, *Column)) decoder {
	return decoder{kind, func(page parquet.Page, to *Column) {
		to.reset(kind)
		decode(page.Data(), to)
	}}
}

func integerDecoder(kind Kind, times, divisor int64) decoder {
	return pageDecoder(kind, func(data encoding.Values, to *Column) {
		if data.Kind() == encoding.Int64 {
			to.Ints = append(to.Ints, data.Int64()...)
		} else {
			for _, v := range data.Int32() {
				to.Ints = append(to.Ints, int64(v))
			}
		}
		if times != divisor {
			for i, v := range to.Ints {
				to.Ints[i] = v * times / divisor
			}
		}
	})
}

// textDecoder is the slow way, for the rarer types.
func textDecoder(write func(text []byte, v parquet.Value) []byte) decoder {
	return decoder{Text, func(page parquet.Page, to *Column) {
		to.reset(Text)
		values, buffer := page.Values(), make([]parquet.Value, 256)
		for n, err := 0, error(nil); err == nil; {
			n, err = values.ReadValues(buffer)
			for _, v := range buffer[:n] {
				if start := len(to.Data); !v.IsNull() {
					to.Data = write(to.Data, v)
					to.endCell(start)
				}
			}
		}
	}}
}

// appendDecimal writes a whole number with no point, since warehouses keep ids in
// decimal columns.
func appendDecimal(text []byte, v parquet.Value, scale int) []byte {
	var unscaled big.Int
	switch v.Kind() {
	case parquet.Int32:
		unscaled.SetInt64(int64(v.Int32()))
	case parquet.Int64:
		unscaled.SetInt64(v.Int64())
	default:
		digits := v.ByteArray()
		if unscaled.SetBytes(digits); len(digits) > 0 && digits[0] >= 0x80 {
			unscaled.Sub(&unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
		}
	}
	if unscaled.Sign() < 0 {
		text = append(text, '-')
	}
	start := len(text)
	if unscaled.Abs(&unscaled).IsUint64() {
		text = strconv.AppendUint(text, unscaled.Uint64(), 10)
	} else {
		text = unscaled.Append(text, 10)
	}
	if scale <= 0 {
		return text
	}
	for len(text)-start <= min(scale, maxScale) {
		text = slices.Insert(text, start, '0')
	}
	text = slices.Insert(text, len(text)-scale, '.')
	return bytes.TrimSuffix(bytes.TrimRight(text, "0"), []byte("."))
}

// maxScale is past the digits of any warehouse's decimal type.
const maxScale = 100
