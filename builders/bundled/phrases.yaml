# Parts of plain sentences, which phrases.py puts together. Written and labelled by a language model, for this project.
# Each entry is a list separated by commas. The corpora hold few short negations and questions, so models miss them.
tamil:
  subjects: padam, intha padam, paattu, kathai, nadippu, trailer, video, intha video, music, bgm, saapadu, phone, service,
    ithu, athu, unga pechu, climax, comedy, direction, serial, intha app, quality, hotel, velai, unga review, song, movie
  strong: romba, rombave, semma, konjam kooda, suthama, avlo, onnum
  very: romba, rombave, migavum, miga, sema, unmaiyave
  fillers: bro, anna, sir, da, pa, ji, nanba, thala, akka
  but: aana, aanal, but, irunthalum
  good: nalla irukku, nalla iruku, nallarukku, nandraga ullathu, nandraga irukkirathu, nalla irunthuchu, arumai, arumaiya irukku,
    super, super ah irukku, semma, vera level, azhaga irukku, pidichirukku, pidichathu, enakku pidichirukku, enakku pidikkum,
    sirappu, arputham, pramatham, attagasam, tharamana sambavam, worth, sariya irukku, payanullathu, mass, adi thool,
    mosam illa, bore adikkala, kurai illa, kuraiye illai
  bad: mokka, mokkaiya irukku, kevalam, kevalama irukku, mosam, mosama irukku, padu mosam, kuppai, waste, bore, bore adikkuthu,
    kodumai, asingama irukku, erichala irukku, kaduppa irukku, sothappal, aruvai, yematram, flop, time waste, dandam
  not_good: nalla illa, nalla illai, nalla ila, nallave illa, nallave illai, nallala, nalla irukkathu, nandraga illai, sari illa,
    sariyillai, seri illa, pidikkala, pidikkavillai, pudikala, enakku pidikkala, enakku pidikkavillai, enaku pudikkathu,
    worth illa, super illa, azhaga illa, tharam illai, payan illai, use illa, sagikkala, paakka mudiyala, mass illa,
    thirupthi illai, arumai illai, set aagala, velaikku aagathu
  praise: vazhthukkal, nandri, romba nandri, kalakkitinga, asathitinga, paarattukkal, neenga vera level, arumaiyana pathivu,
    sirantha padaippu, santhosama irukku
  abuse: poda loosu, poda naaye, muttal, muttal payale, poramboku, porukki, kena payale, arivu kettavane, vekkam illaiya, thu,
    panni, eruma maadu, ayogiyan, thiruttu paya, mooditu po, fraud payale, paithiyakaran, saniyane
  questions: eppo varum, eppo release, eppothu varum, enga kidaikkum, enga irukku, evlo, vilai enna, evvalavu aagum, peru enna,
    yaaru pannathu, eppadi vaanguvathu, epdi download panrathu, ethana manikku, entha ooru, link irukka, tamil la irukka
  asks: ivar yaaru, ivanga peru enna, neenga entha ooru, mani enna, naalaikku leave ah, adutha video eppo, ithu enna, yaar director,
    ticket evlo, enna time, train eppo varum, kadai enga irukku
malayalam:
  subjects: padam, ee padam, cinema, ee cinema, paattu, katha, abhinayam, trailer, teaser, video, music, bgm, bhakshanam, phone,
    service, ithu, athu, climax, comedy, direction, serial, ee app, quality, hotel, avatharanam, song, movie, chithram
  strong: ottum, theere, athra, onnum, valiya
  very: valare, orupadu, nalla, sherikkum, bhayankara, othiri
  fillers: bro, chetta, sir, da, machane, chechi, bhai, mone
  but: pakshe, pakshey, but, ennalum
  good: kollam, nannayi, nannayittundu, nannayittund, nallathanu, nallatha, adipoli, adipoli aanu, kidu, kidilan, polichu, pwoli,
    super, super aanu, gambheeram, manoharam, ishtapettu, ishtamayi, enikku ishtapettu, enikku ishtamanu, thakarthu, kalakki,
    ugran, mikachathanu, rasamundu, worth aanu, mosham alla, moshamilla, bore adichilla, kuzhappamilla
  bad: mosham, mosham aanu, moshamayi, koora, koora aanu, bore, bore aanu, bore adichu, chavar, waste, durantham, verupeer,
    veruppichu, oola, thallipoli, nirasha, nirashappeduthi, arochakam, parajayam, flop, time waste, pora, shokam
  not_good: kollilla, kollathilla, kolloola, nannayilla, nannayittilla, nallathalla, nallathu alla, ishtapettilla, ishtamayilla,
    ishtam alla, enikku ishtapettilla, enikku ishtamalla, enikku ishtamayilla, sheriyalla, sheriyayilla, rasamilla, gunamilla,
    worth alla, super alla, adipoli alla, nilavaram illa, sahikkan vayya, kaanan kollilla, sugham illa, thripthi illa
  praise: aashamsakal, nanni, orupadu nanni, abhinandanangal, ningal poliyanu, nalla avatharanam, mikacha prakadanam,
    santhosham thonni, nalla padam, nalla paattu
  abuse: poda patti, thendi, poda pulle, mandan, pottan, naari, chetta tharam, naanam illeda, vivaram kettavan, thoo, kallan,
    kazhutha, panni, vrithikettavan, onnu nirthi podo, alavalathi, oolakal
  questions: eppol varum, eppozha release, ennanu release, evide kittum, evideyanu, ethra aanu, vila ethra, peru enthanu,
    aaranu cheythathu, engane vaangum, engane download cheyyum, ethra manikku, ethu sthalam, link undo, malayalathil undo
  asks: ithu aaranu, ivarude peru entha, ningal evideya, samayam ethrayayi, naale avadhi aano, adutha video eppol, ithu enthanu,
    aaranu samvidhayakan, ticket ethra, bus eppol varum, kada evideyanu
kannada:
  subjects: cinema, ee cinema, chitra, film, haadu, ee haadu, kathe, abhinaya, natane, trailer, video, music, bgm, oota, phone,
    service, idu, adu, climax, comedy, direction, serial, ee app, quality, hotel, nimma maathu, song, movie
  strong: swalpanu, chooru, ashtu, enu, ashtenu
  very: thumba, tumba, bahala, sakkath, nijavaglu, thumbane
  fillers: bro, anna, sir, guru, maga, akka, kano, ri
  but: adre, aadare, but, aadru
  good: chennagide, channagide, chennagi ide, chennagittu, chennagi bandide, super, super aagide, sakkath, sakkathagide, adbhutha,
    adbhuthavagide, olleyadu, ishta aaytu, ishta aayithu, nanage ishta aaytu, nanage ishta, sogasagide, sundaravagide, benki,
    bombat, athyuttama, sariyagide, worth, chindi, kettadagilla, bore aagalla, parvagilla
  bad: dabba, dabba thara ide, kettadagide, kettadu, kachada, waste, bore, bore aagide, bejar aaytu, asahya, kalape, daridra,
    thale novu, nirase aaytu, hopeless, flop, time waste, holasu, thagadu, gabbu
  not_good: chennagilla, channagilla, chennagi illa, chennagiralilla, chennagi bandilla, chenagila, ishta aagilla, ishta aagalilla,
    ishta illa, ishta agalla, nanage ishta aagilla, nanage ishta illa, nange ishta aglilla, sari illa, sariyilla, sariyagilla,
    olleyadalla, olledalla, worth illa, super alla, prayojana illa, upayoga illa, nodoke aagalla, maja illa, hidisalilla
  praise: shubhashayagalu, dhanyavadagalu, abhinandanegalu, olledagali, neevu super, olle kelasa, olle cinema, olle haadu,
    khushi aaytu, uttama mahithi
  abuse: thu ninna, lofar, hogo naayi, moorkha, huccha, goobe, nachike aagalva, buddhi illva, thoo, kalla, katthe, handi,
    ayogya, bayi muchu, bevarsi, halka nan maga, mutthala
  questions: yavaga baruthe, yavaga release, yavaga barutte, elli siguthe, elli ide, eshtu, bele eshtu, hesaru enu,
    yaru madiddu, hege tagolodu, hege download madodu, eshtu gantege, yava ooru, link idya, kannadadalli idya
  asks: ivaru yaru, avara hesaru enu, neevu yava ooru, time eshtu, naale raje na, mundina video yavaga, idu enu, nirdeshaka yaru,
    ticket eshtu, bus yavaga baruthe, angadi elli ide
english:
  subjects: this, it, the movie, this film, this song, the story, the acting, the trailer, this video, the music, the food,
    this phone, the service, the climax, your review, this app, the quality, the ending, your explanation, movie, song
  strong: really, honestly, sadly, sorry
  very: really, honestly, wow, truly
  fillers: bro, sir, man, guys, dude, madam
  but: but, however, though
  good: is good, is very good, was great, is nice, is awesome, was amazing, is excellent, is beautiful, was fantastic, is brilliant,
    is the best, was wonderful, is superb, is useful, is perfect, was worth it, is lovely, made my day, is not bad,
    was not boring, never disappoints, did not disappoint, has no flaws
  bad: is bad, is very bad, was terrible, is awful, is the worst, was boring, is horrible, is useless, was disappointing, is rubbish,
    is pathetic, was a waste of time, is trash, sucks, is disgusting, was poor, is annoying, is a disaster, is ugly, is overrated
  not_good: is not good, not good, was not good, isn't good, is not good at all, is not nice, wasn't great, is not worth it,
    is not interesting, is not useful, is not funny, was not impressive, is no good, doesn't work, is not working,
    was not up to the mark, is not that great, did not impress me, is never good, is not helpful
  praise: i love it, i like it, i liked this, i really enjoyed it, thank you so much, well done, congratulations, great job,
    keep it up, i recommend it, i am happy with it, hats off, proud of you
  abuse: you idiot, stupid fellow, shut up, shame on you, get lost, what a fool, you are a liar, i hate it, i hate this,
    i don't like this, i do not like it, i didn't like it, i did not enjoy it, i don't recommend it, i am not happy with it,
    i am not satisfied, nobody likes this, never again, don't waste your money, i can't stand it
  questions: is from which year, comes out when, costs how much, is available where, is in which language, is how long
  asks: when is the release, who is the director, what is the price, where is this place, how do i download it, what is his name,
    which app is this, when does it start, is it available online, how much is the ticket, can you share the link
