package front

import (
	"cmp"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"path/filepath"
)

// Docs indexes the doc comments of a package's files by key: "" for the package,
// "Name" for a declaration, and "Type.Member" for a method or a field. What has
// no comment has an empty entry.
func Docs(files []*ast.File) map[string]string {
	docs := map[string]string{}
	put := func(key string, groups ...*ast.CommentGroup) {
		docs[key] = cmp.Or(docs[key], cmp.Or(groups...).Text())
	}
	members := func(owner string, list *ast.FieldList) {
		for _, f := range list.List {
			for _, name := range f.Names {
				put(owner+"."+name.Name, f.Doc, f.Comment)
			}
		}
	}
	for _, file := range files {
		put("", file.Doc)
		for _, decl := range file.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				if decl.Recv == nil {
					put(decl.Name.Name, decl.Doc)
				} else if len(decl.Recv.List) == 1 {
					put(ReceiverName(decl)+"."+decl.Name.Name, decl.Doc)
				}
			case *ast.GenDecl:
				for _, spec := range decl.Specs {
					switch spec := spec.(type) {
					case *ast.ValueSpec:
						for _, name := range spec.Names {
							put(name.Name, spec.Doc, spec.Comment, decl.Doc)
						}
					case *ast.TypeSpec:
						put(spec.Name.Name, spec.Doc, decl.Doc, spec.Comment)
						switch t := spec.Type.(type) {
						case *ast.StructType:
							members(spec.Name.Name, t.Fields)
						case *ast.InterfaceType:
							members(spec.Name.Name, t.Methods)
						}
					}
				}
			}
		}
	}
	return docs
}

// FolderDocs is Docs for the package in a folder, as far as it can be read.
func FolderDocs(dir string) map[string]string {
	var files []*ast.File
	pkg, _ := build.ImportDir(dir, 0) // lists what it can, even on an error
	for _, name := range append(pkg.GoFiles, pkg.CgoFiles...) {
		if f, err := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, name), nil, parser.ParseComments|parser.SkipObjectResolution); err == nil {
			files = append(files, f)
		}
	}
	return Docs(files)
}
