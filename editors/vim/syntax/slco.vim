" Colours for SLCO models.
syntax keyword slcoSection model actions classes variables ports initial states final transitions objects channels
syntax match slcoSection /\<state\s\+machines\>/
syntax keyword slcoType Integer Byte Boolean String sync async lossy lossless
syntax keyword slcoStatement send receive do after ms from to between and or xor not mod
syntax keyword slcoBoolean true false True False
syntax match slcoNumber /\<\d\+\>/
syntax region slcoString start=/"/ end=/"/
syntax match slcoComment +//.*+
syntax region slcoComment start=+/\*+ end=+\*/+

highlight default link slcoSection Keyword
highlight default link slcoType Type
highlight default link slcoStatement Statement
highlight default link slcoBoolean Boolean
highlight default link slcoNumber Number
highlight default link slcoString String
highlight default link slcoComment Comment
