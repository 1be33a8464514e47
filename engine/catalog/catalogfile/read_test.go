package catalogfile_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"kindred.dev/kindred/engine/catalog"
	"kindred.dev/kindred/engine/catalog/catalogfile"
	"kindred.dev/kindred/engine/dataset/table"
	"kindred.dev/kindred/engine/fault"
	"kindred.dev/kindred/engine/matrix"
)

// describe writes some items of a catalogue as in "title=A;B genre=x+y;", with ";" between items.
func describe(c *catalog.Catalog, all matrix.IDs, ids ...string) string {
	var fields []string
	for _, field := range c.Fields {
		var items []string
		for _, id := range ids {
			item, _ := all.Find(id)
			var values []string
			for _, code := range field.Of(item) {
				values = append(values, field.Values.At(code))
			}
			items = append(items, strings.Join(values, "+"))
		}
		fields = append(fields, field.Name+"="+strings.Join(items, ";"))
	}
	return cmp.Or(strings.Join(fields, " "), "-")
}

func TestRead(t *testing.T) {
	type (
		options = catalogfile.Options
		columns = catalogfile.Columns
		row     struct {
			ID    float64  `parquet:"id"`
			Name  string   `parquet:"name"`
			Genre []string `parquet:"genre,list"`
		}
	)
	var inParquet bytes.Buffer
	if err := parquet.Write(&inParquet, []row{{1, "A|a", []string{"x", "y"}}, {2, "B", nil}}); err != nil {
		t.Fatal(err)
	}
	const usual = "title=A|a;B genre=x+y;"
	for _, c := range []struct {
		name string
		// text holds the parts, with "\f\f" between them.
		text    string
		options options
		// want is empty if the input is refused; says is in the error or the warnings.
		want, says string
	}{
		{"header", "movieId,title,genre\n2,B,\n1,A|a,x | y|x\n9,Z,z\n", options{}, usual, ""},
		{"spreadsheet", "Our range\r\n\r\ngenre;Product Name;SKU\r\nx|y;A|a;1\r\n;B;2\r\n", options{}, usual, "line 3: the table starts here"},
		{"a late key", strings.Repeat(`{"id":1,"name":"A"}`+"\n", 20000) + `{"id":2,"brand":"z"}`, options{}, "title=A; brand=;z", ""},
		{"a key of a later part", `{"id":1,"name":"A"}` + "\f\f" + `{"id":2,"brand":"z"}`, options{}, "title=A; brand=;z", ""},
		{"a column of a later part", "id,title\n1,A\n\f\fid,title,genre\n2,B,x\n", options{}, "", `part-0 lacks the column "genre"`},
		{"row numbers", ",code,title\n1,7,A\n2,1,B\n", options{}, "", "catalog.columns.item"},
		{"JSON", `{"id":1,"name":"A|a","genre":["x","y"]}` + "\n" + `{"id":"2","name":"B"}`, options{}, usual, ""},
		{"Parquet", inParquet.String(), options{}, usual, ""},
		{"parts", "id,title,genre\n1,A|a,x|y\n\f\fGenre,ID,Title\nNULL,2,B\n", options{}, usual, ""},
		{"a part lacks a column", "id,title,genre\n1,A,x\n\f\fid,title\n2,B\n", options{}, "", `"genre" of part-0 is missing`},
		{"no header", "1::A|a::x|y\n2::B::\n", options{}, "title=A|a;B", "genre=3"},
		{"and names", "1::A|a::x|y\n2::B::\n", options{Columns: columns{Attributes: []string{"genre=3"}}}, usual, ""},
		{"chosen", "a,b,c,d\nA,1,x/y,p\nB,2,,q\n", options{Columns: columns{Item: "b", Title: "a", Attributes: []string{"c"}}, Separator: "/"}, "title=A;B c=x+y;", ""},
		{"no separator", "id,genre\n1,x|y\n2,z\n", options{Separator: "none"}, "genre=x|y;z", ""},
		{"an id before a code", "id,ean,name\n1,77,A\n2,78,B\n", options{}, "title=A;B ean=77;78", ""},
		{"the commonest wins", "sku,description\n1,\n1,\n1,\n1,damaged\n1,Tea\n1,Tea\n2,b\n2,a\n", options{}, "title=Tea;a", ""},
		{"orders", "sku,CustomerID,email,name\n1,7,a@example.com,A\n2,7,a@example.com,B\n", options{}, "title=A;B", `"CustomerID", "email" may be personal data`},
		{"personal data", "sku,Phone Number,shippingAddress,zip_code,customer_city,phone_model,user_rating\n1,5,Elm St,7,Rome,X,4\n2,6,Oak St,8,Bern,Y,5\n", options{},
			"phone_model=X;Y user_rating=4;5", `"Phone Number", "shippingAddress", "zip_code", "customer_city" may be personal`},
		{"facts of orders", "user,sku,brand,price,gift,city,qty\na,1,X,5,,Rome,1\nb,1,X,6,Love you,Rome,1\nb,2,Y,7,,Rome,1\n", options{}, "brand=X;Y", `"price", "gift", "city", "qty" may describe single rows`},
		{"listed", "user,sku,price,phone\na,1,5,55\nb,1,6,55\nb,2,7,56\n", options{Columns: columns{Attributes: []string{"price", "phone"}}}, "price=5;7 phone=55;56", ""},
		{"buyers' names", "order_id,sku,name\n7,1,Ann\n8,1,Bob\n8,2,Bob\n9,2,Cat\n9,1,Cat\n", options{}, "-", `"name" may describe single rows`},
		{"variants", "sku,brand,size\n1,X,S\n1,X,M\n2,Y,S\n", options{}, "brand=X;Y", `"size" may describe`},
		{"lists in cells", "id,colour\n1,\"[\"\"red, dark\"\", 7, null]\"\n2,\"['it\\'s', 'a|b']\"\n", options{}, "colour=red, dark+7;it's+a|b", ""},
		{"PostgreSQL arrays", "id,colour,spec\n1,\"{red,\"\"dark, blue\"\",NULL}\",\"{\"\"a\"\":1}\"\n2,{},\n", options{}, `colour=red+dark, blue; spec={"a":1};`, ""},
		{"only ids", "sku\r\n1\r\n2\r\n3\r\n", options{}, "-", ""},
		{"an unknown delimiter", "sku~brand\n1~A\n", options{}, "", "catalog.delimiter"},
		{"personal data in other languages", "Artikel,Kundennummer,Vorname,Straße,teléfono,Marke\n1,7,Ann,Elm,5,X\n2,8,Bo,Oak,6,Y\n", options{}, "Marke=X;Y", `"Kundennummer", "Vorname", "Straße", "teléfono" may be personal`},
		{"addresses under any name", "sku,yhteys,image\n1,a@example.com,a@2x.png\n2,b@example.com,b@2x.png\n", options{}, "image=a@2x.png;b@2x.png", `"yhteys" may be personal`},
		{"tags", "id,tags\n1,\"a, b\"\n2,a;c\n", options{}, "tags=a+b;a+c", ""},
		{"perhaps lists", "id,colour\n1,\"red, blue\"\n2,red\n", options{}, "", `"red, blue" could be one value or a list; set catalog.separator`},
		{"no lists", "id,colour\n1,\"red, blue\"\n2,red\n", options{Separator: "|"}, "colour=red, blue;red", ""},
		{"thousands", "id;price\n1;1.299\n2;45\n", options{}, "", `column price: "1.299" could have a decimal mark or a thousands separator; set catalog.decimal`},
		{"commas", "id;price\n1;$1,299\n2;$45\n", options{}, "", "catalog.decimal"},
		{"a declared mark", "id;price\n1;1.299 Fr.\n2;€4,50\n", options{Dialect: table.Dialect{Decimal: "comma"}}, "price=1299 Fr.;€4.50", ""},
		{"a range", "id,price\n1,5\n2,10 to 20\n", options{}, "price=5;10 to 20", `holds numbers, but also "10 to 20"`},
		{"JSON's numbers", `{"id":1,"kg":1.299}` + "\n" + `{"id":2,"kg":45}`, options{}, "kg=1.299;45", ""},
		{"dates", "id,expires\n1,01/02/2030\n2,03/04/2030\n", options{}, "", "catalog.dateOrder"},
		{"a declared order", "id,expires\n1,01/02/2030\n2,03/04/2030 12:30\n", options{Dialect: table.Dialect{DateOrder: "dmy"}}, "expires=2030-02-01;2030-04-03T12:30:00Z", ""},
		{"titles that are names of columns", "sku,name,type\n1,A,x\nz,Video,Movie\n2,B,y\n", options{}, "title=A;B type=x;y", ""},
		{"items missing", "id,title\n2,B\n", options{}, "title=;B", `lacks 1 item of the data set, such as "1"`},
		{"other items", "id,title\nx1,A\n", options{}, "", `such as "x1", and none of the data set's, such as "1"`},
		{"empty", "id,title\n", options{}, "", "is empty"},
		{"two ids", "sku,product_id,title\n1,1,A\n", options{}, "", "catalog.columns.item"},
		{"Latin-1", "id,title\n1,A\n2,Caf\xe9\n", options{}, "", `line 3, column title: "Caf\xe9" is not valid UTF-8; set catalog.encoding`},
		{"declared", "id,title\n1,A\n2,Caf\xe9\n", options{Dialect: table.Dialect{Encoding: "latin1"}}, "title=A;Café", ""},
		{"accents", "id,title\n1,Cafe\u0301\n2,Café\n", options{}, "title=Café;Café", ""},
		{"malformed", "id,title\n1,A\n2,B, the sequel\n", options{}, "", "line 3: expected 2 fields"},
		{"long", "id,title\n1," + strings.Repeat("x", catalogfile.MaxValue+1), options{}, "", "line 2"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var files []table.File
			for i, text := range strings.Split(c.text, "\f\f") {
				files = append(files, table.Bytes(fmt.Sprint("part-", i), []byte(text)))
			}
			all, read, warnings, err := catalogfile.ReadAll(t.Context(), files, matrix.NewIDs("1", "2"), nil, c.options)
			got, said := "", strings.Join(warnings, "\n")
			if err == nil {
				got = describe(read, all, "1", "2")
			} else if said = err.Error(); !fault.IsInput(err) {
				t.Errorf("%v has no reason", err)
			}
			if got != c.want || !strings.Contains(said, c.says) || c.says == "" && said != "" {
				t.Errorf("got %q and %q, want %q and %q", got, said, c.want, c.says)
			}
		})
	}
}

func TestReadAllKeepsItemsWithNoInteractions(t *testing.T) {
	file := table.Bytes("items.csv", []byte("id,title,genre\n5.0,E,x\n1,A,x|y\n2,B,y\n,None,z\n9,Postage,z\n5,E,x\n"))
	all, c, warnings, err := catalogfile.ReadAll(t.Context(), []table.File{file}, matrix.NewIDs("2", "3"), []string{"9"}, catalogfile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if want := "title=A;B;;E genre=x+y;y;;x"; !reflect.DeepEqual(all, matrix.NewIDs("1", "2", "3", "5")) || describe(c, all, "1", "2", "3", "5") != want {
		t.Errorf("got the ids %s and %s, want 1235 and %s", all.Text, describe(c, all, "1", "2", "3", "5"), want)
	}
	if len(warnings) != 1 || !strings.Contains(warnings[0], `lacks 1 item of the data set, such as "3"`) {
		t.Errorf("warnings: %q", warnings)
	}
}

func TestStrayCellsAreNoUnsoldItems(t *testing.T) {
	file := table.Bytes("items.csv", []byte("sku,price\n1,5\n2,6\n9.78031E+12,7\nTotal,18\n"))
	all, _, _, err := catalogfile.ReadAll(t.Context(), []table.File{file}, matrix.NewIDs("1"), nil, catalogfile.Options{})
	if err != nil || all.Len() != 2 {
		t.Errorf("got %d items and %v, want 2", all.Len(), err)
	}
}

func TestPublicCatalogues(t *testing.T) {
	folder := os.Getenv("KINDRED_DATA")
	if folder == "" {
		t.Skip("KINDRED_DATA is not set")
	}
	for _, c := range []struct {
		name, item, want string
		options          catalogfile.Options
	}{
		{"ml-latest-small/movies.csv", "11", "title=American President, The (1995) genres=Comedy+Drama+Romance", catalogfile.Options{}},
		{"ml-1m/movies.dat", "2", "title=Jumanji (1995)", catalogfile.Options{}},
		{"ml-100k/u.item", "543", "title=Misérables, Les (1995)", catalogfile.Options{Dialect: table.Dialect{Encoding: "latin1"}}},
		{"online-retail/online-retail.csv.gz", "85123A", "title=WHITE HANGING HEART T-LIGHT HOLDER", catalogfile.Options{Columns: catalogfile.Columns{Attributes: []string{"none"}}}},
	} {
		content, err := os.ReadFile(filepath.Join(folder, c.name))
		if err != nil {
			t.Fatal(err)
		}
		items, got, _, err := catalogfile.ReadAll(t.Context(), []table.File{table.Bytes(c.name, content)}, matrix.NewIDs(c.item), nil, c.options)
		if err != nil {
			t.Error(err)
		} else if describe(got, items, c.item) != c.want {
			t.Errorf("%s: got %s, want %s", c.name, describe(got, items, c.item), c.want)
		}
	}
}

func ExampleReadAll() {
	file := table.Bytes("films.csv", []byte("movieId,title,genres\n1,Heat,Action|Crime\n"))
	_, c, _, err := catalogfile.ReadAll(context.Background(), []table.File{file}, matrix.NewIDs("1"), nil, catalogfile.Options{})
	if err != nil {
		fmt.Println(err)
		return
	}
	genres := c.Field("genres")
	for _, code := range genres.Of(0) {
		fmt.Println(genres.Values.At(code))
	}
	// Output:
	// Action
	// Crime
}
